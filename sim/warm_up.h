#pragma once

#include <vector>

#include "base/records.h"

namespace farheap {

class Heap;
class Machine;

/// The start of a run that its workload leaves out of the results, such as loading a heap dump.
class WarmUp {
 public:
  /// Clears the counts of the machine and its heaps. Their memory, caches and forecasts stay as they are.
  void end(Machine& machine, const std::vector<Heap*>& heaps);
  /// Takes out the records from before the end, and makes the times count from there.
  void remove_time_from(RunResult& result) const;
  /// Takes what the collectors and placements had counted by then off their figures.
  void remove_counts_from(Row& figures) const;

 private:
  Seconds length_ = 0;
  RunResult counted_;
};

}  // namespace farheap
