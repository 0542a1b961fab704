#pragma once

#include <map>
#include <optional>
#include <string>

#include "sim/sweep/point_store.h"

namespace farheap {

/// Finds the unit of `heap.size: 2x`: the smallest heap in which `serial` runs a workload, to within 1%.
///
/// Collector, hardware and generation sizes play no part, and the first seed stands for all, so that the points of an
/// experiment get equal heaps. The trial runs are kept in the store.
class SmallestHeap {
 public:
  explicit SmallestHeap(std::function<PointStore()> open_store) : open_store_(std::move(open_store)) {}

  /// As `heap.size` states it: before `scale` divides it.
  Bytes operator()(const Config& config);

 private:
  Bytes search(const Config& trial);

  std::function<PointStore()> open_store_;
  std::optional<std::string> seed_;
  std::map<std::string, Bytes> found_;
  Hashes inputs_;
};

}  // namespace farheap
