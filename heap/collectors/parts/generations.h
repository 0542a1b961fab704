#pragma once

#include <array>
#include <vector>

#include "heap/collectors/parts/card_table.h"
#include "heap/collectors/parts/space.h"

namespace farheap {

/// What the young generation has beside eden.
enum class Survivors {
  kTwoSpaces,  ///< As `heap.survivor_ratio` says.
  kNone,
  kObserver,  ///< Two spaces of eden's size, whose cards can be scanned as the old space's can.
};

/// HotSpot's classic heap, in address order: the old space, eden and two survivor spaces, with the card table and
/// object starts that let a young collection find references from old objects.
class Generations {
 public:
  /// HotSpot rounds the young generation and the survivor spaces down to `alignment`, and so changes eden.
  Generations(Heap& heap, Settings& heap_settings, Bytes alignment, Survivors survivors = Survivors::kTwoSpaces);

  Space& old() { return spaces_[0]; }
  Space& eden() { return spaces_[1]; }
  Space& from() { return spaces_[from_]; }
  Space& to() { return spaces_[5 - from_]; }
  const Space& old() const { return spaces_[0]; }
  const Space& eden() const { return spaces_[1]; }
  void swap_survivors() { from_ = 5 - from_; }

  /// Makes the end of the empty old space a second one. Until then that one has no room.
  void split_old(Bytes fast_bytes);
  Space& fast_old() { return fast_old_; }
  std::vector<Space*> old_spaces();
  Range old_range() const { return {old().range().begin, young_.begin}; }
  Bytes old_free_bytes() const { return old().free_bytes() + fast_old_.free_bytes(); }

  /// In address order.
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
  Space fast_old_;
  std::size_t from_ = 2;
};

}  // namespace farheap
