#pragma once

#include <functional>
#include <vector>

#include "heap/collectors/parts/gang.h"
#include "heap/collectors/parts/mark_bitmap.h"
#include "heap/persistence/snapshot_area.h"

namespace farheap {

/// Copies what some roots reach into the snapshot area, on GC workers, in the three steps of Parallel's full
/// collection: mark, lay out, copy. New addresses follow from a bitmap, so the originals are only read. Weak references
/// count as strong. The world is stopped throughout.
class ClosureCopier {
 public:
  /// Objects anywhere in `traced` are followed, and those in `copied` are copied.
  ClosureCopier(Heap& heap, const Settings& collector, SnapshotArea& area, Range traced, Range copied);

  void start();
  /// Call it first in each pause.
  void begin_pause();

  /// `roots` hands each root to the visitor. Returns the room for the copy, which is empty if it is of nothing.
  Range mark_and_lay_out(const std::function<void(Worker&, const RootVisitor&)>& roots);
  /// A reference in the copy counts from `base`. The workers flush what they write, and in the end may fence.
  void copy(Address base, bool fence);
  /// `update` may still ask for new addresses. The references that objects outside `copied` hold are updated as well.
  void finish(const std::function<void(Worker&)>& update);

  Address new_address(Worker& worker, Address object) const;

 private:
  /// What one worker copies at a time.
  static constexpr Bytes kChunkBytes = 32 * kKiB;

  void mark(Worker& worker, Address object);
  Bytes lay_out(Worker& worker);
  void copy_chunk(Worker& worker, Range chunk, Address base);
  Address first_object_entry(Address address) const;
  Address block_entry(Address address) const;

  SnapshotArea& area_;
  Gang gang_;
  Range traced_;
  Range copied_;
  MarkBitmap marks_;
  /// For each chunk: the first marked object that reaches into it, or 0.
  Range first_objects_;
  /// For each block of the bitmap: the words of the copy that come before it.
  Range block_places_;

  std::vector<Address> marked_chunks_;
  std::vector<Address> outside_slots_;
  Range target_;
};

}  // namespace farheap
