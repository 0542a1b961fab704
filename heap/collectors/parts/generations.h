#pragma once

#include <array>
#include <vector>

#include "heap/collectors/parts/card_table.h"
#include "heap/collectors/parts/space.h"

namespace farheap {

/// HotSpot's classic heap, in address order: the old space, eden and two survivor spaces, with the card table and
/// object starts that let a young collection find references from old objects.
class Generations {
 public:
  /// HotSpot rounds the young generation and the survivor spaces down to `alignment`, and so changes eden.
  Generations(Heap& heap, Settings& heap_settings, Bytes alignment);

  Space& old() { return spaces_[0]; }
  Space& eden() { return spaces_[1]; }
  Space& from() { return spaces_[from_]; }
  Space& to() { return spaces_[5 - from_]; }
  const Space& old() const { return spaces_[0]; }
  const Space& eden() const { return spaces_[1]; }
  void swap_survivors() { from_ = 5 - from_; }

  std::vector<Space*> spaces();
  std::vector<Range> used_ranges() const;
  Range young() const { return young_; }
  Bytes young_used_bytes() const;
  const CardTable& cards() const { return cards_; }
  const ObjectStarts& starts() const { return starts_; }

 private:
  Range young_;
  CardTable cards_;
  ObjectStarts starts_;
  std::array<Space, 4> spaces_;
  std::size_t from_ = 2;
};

}  // namespace farheap
