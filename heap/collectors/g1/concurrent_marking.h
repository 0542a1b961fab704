#pragma once

#include <vector>

#include "heap/collectors/g1/regions.h"
#include "heap/collectors/parts/marking.h"

namespace farheap::g1 {

/// Snapshot-at-the-beginning marking of the tenured regions. Whatever lies above a region's top at the start counts as
/// alive, and a barrier keeps the program from hiding what was reachable then. Workers sweep the marks in address
/// order, and queue only the objects that the sweep has passed.
class ConcurrentMarking : public Barrier {
 public:
  /// `markers` is a concurrent gang.
  ConcurrentMarking(Gang& markers, Regions& regions);

  /// In a pause, before its evacuation, which then calls `mark_object` for each root.
  void take_snapshot();
  /// After that evacuation: what it copied may point into the snapshot.
  void begin();
  void mark_object(Worker& worker, Address object) { marker_.mark(worker, object); }
  /// No evacuation may move those copies until they have been scanned, so a pause finishes what is left.
  void finish_root_regions(Gang& gang);
  /// Beside the program.
  void mark_concurrently();
  /// In a pause: finishes, clears weak references, and makes the marks those of the regions.
  void remark(Gang& gang);
  /// Beside the program, before the next snapshot.
  void clear_marks();
  /// For a full collection. The markers stop at their next step.
  void abandon();
  void forget(const Region& region) { snapshot_tops_[region.index] = region.bottom(); }

  void before_reference_store(Mutator& mutator, Address object, Address slot) override;
  Address on_load(Mutator& mutator, Address slot, Address value) override;

  // For the Marker.
  bool is_marked(Worker& worker, Address object) {
    return !regions_.contains(object) || object >= snapshot_tops_[regions_.look_up(worker, object).index] ||
           marks_.is_set(worker, object);
  }
  void mark(Worker& worker, Address object, const Shape& shape);
  bool will_be_swept(Worker& /*worker*/, Address object) const { return object >= unswept_[regions_.index_of(object)]; }

 private:
  void log(ThreadContext& thread, Address object);
  void scan_root_regions(Worker& worker);
  void sweep(Worker& worker, std::size_t index);
  void mark_logged(Worker& worker);
  void process(Worker& worker, Task task);

  Gang& markers_;
  Regions& regions_;
  MarkBitmap marks_;
  Marker<ConcurrentMarking> marker_;
  bool active_ = false;
  // For each region.
  std::vector<Address> snapshot_tops_;
  std::vector<Address> unswept_;
  std::vector<Bytes> marked_bytes_;
  std::vector<Range> root_regions_;
  /// What the barrier has logged. The first `filtered_` were not marked when their buffer filled up.
  std::vector<Address> logged_;
  std::size_t filtered_ = 0;
  Range log_ring_;
};

}  // namespace farheap::g1
