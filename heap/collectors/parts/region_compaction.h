#pragma once

#include <vector>

#include "heap/collectors/parts/mark_bitmap.h"

namespace farheap {

class Gang;
class Space;

/// Parallel's full collection. Workers mark in a bitmap; a summary gives each region's live objects their place; then
/// workers move a region at a time, each as soon as the regions in its way have left. New addresses come from the
/// bitmap and a table, so dead objects are never touched.
class RegionCompaction {
 public:
  explicit RegionCompaction(Heap& heap);

  /// `spaces` are in address order, and objects fill them from the first. Unless `tight`, a dense stretch at the
  /// bottom of the first may stay in place with its dead objects.
  void run(Gang& gang, const std::vector<Space*>& spaces, bool tight);

 private:
  class Pass;

  MarkBitmap bitmap_;
  Bytes region_bytes_;
  Address region_table_;
  Address block_origin_;
  int collections_ = 0;
  int last_tight_collection_ = 0;
};

}  // namespace farheap
