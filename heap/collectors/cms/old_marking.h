#pragma once

#include <vector>

#include "heap/collectors/parts/generations.h"
#include "heap/collectors/parts/mark_bitmap.h"
#include "heap/collectors/parts/marking.h"

namespace farheap::cms {

/// Marks the old space while the program runs, by incremental update: a marked object that is changed, as its card
/// shows, is scanned again. Every young object counts as a root.
class OldMarking {
 public:
  OldMarking(Heap& heap, Generations& generations);

  /// In a pause. `young` is the young generation's objects, in walkable pieces.
  void mark_roots(Gang& gang, const std::vector<Range>& young);
  void mark_concurrently(Gang& markers);
  /// Rescans what has changed so far, so that the remark need not. Returns the number of cards.
  std::uint64_t preclean(Gang& markers);
  /// In a pause.
  void remark(Gang& gang, Gang& markers, const std::vector<Range>& young);
  void reset(Gang& markers);
  /// For a full collection: what the concurrent threads hold is stale from now on, and they drop it.
  void abandon() { stage_ = Stage::kIdle; }
  bool is_under_way() const { return stage_ != Stage::kIdle; }

  /// A young collection cleans cards. This keeps what they said.
  void save_dirty_cards(Gang& gang);
  void note_promoted(Worker& worker, Range object) const;

  // For the Marker.
  bool is_marked(Worker& worker, Address object) const {
    return !old_.contains(object) || bitmap_.is_set(worker, object);
  }
  void mark(Worker& worker, Address object, const Shape& /*shape*/) const {
    bitmap_.set(worker, {object, object + kWordBytes});
  }
  bool will_be_swept(Worker& worker, Address object) const {
    return unclaimed_.contains(object) || (!ahead_.empty() && ahead_[worker.index].contains(object));
  }

 private:
  enum class Stage { kIdle, kMarking, kMarked };

  void scan_roots(Worker& worker, Marker<OldMarking>& marker, const std::vector<Range>& young, std::size_t number);
  std::uint64_t rescan_stripe(Worker& worker, Marker<OldMarking>& marker, std::size_t number);
  auto processor(Worker& worker, Marker<OldMarking>& marker);
  Range stripe(std::size_t number) const;
  std::size_t stripe_count() const;

  Heap& heap_;
  Generations& generations_;
  Range old_;
  MarkBitmap bitmap_;
  /// HotSpot's mod-union table.
  CardTable saved_cards_;
  Stage stage_ = Stage::kIdle;
  /// What the pass over the bitmap has yet to come to: the part that no marker has, and the rest of each one's own.
  Range unclaimed_;
  std::vector<Range> ahead_;
};

}  // namespace farheap::cms
