#pragma once

#include "heap/collectors/parts/age_table.h"

namespace farheap {

class Gang;
class Generations;

struct ScavengeResult {
  AgeTable survivors;
  /// The old space ran out, and some objects are still in eden or the from-space. A full collection must follow.
  bool promotion_failed = false;
};

// A young collection. An object that has reached `tenuring_threshold`, or finds the survivor space full, is promoted.

/// Cheney's algorithm, on the gang's first worker.
ScavengeResult scavenge_breadth_first(Gang& gang, Generations& generations, unsigned tenuring_threshold);
/// Depth-first, on workers that steal from each other. Like Parallel in JDK 17, it takes a large array from its end.
ScavengeResult scavenge_in_parallel(Gang& gang, Generations& generations, unsigned tenuring_threshold);

}  // namespace farheap
