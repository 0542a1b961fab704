#pragma once

#include <vector>

#include "workloads/dataflow/records/objects.h"

namespace farheap::dataflow {

enum class Reducer { kSum, kMin, kMax };

/// How `reduceByKey` merges two records. The result never depends on the order or grouping of the merges.
class Reduction {
 public:
  /// Merges nothing, for `distinct`.
  Reduction() = default;
  /// One reducer for each field but the key. No sum of reals may pass `within` in magnitude.
  Reduction(std::vector<Reducer> reducers, double within);

  void merge(Objects& objects, Record& into, const Record& from) const;
  bool empty() const { return reducers_.empty(); }

 private:
  double add(double a, double b) const;
  Ref add_vectors(Objects& objects, Ref a, Ref b) const;

  std::vector<Reducer> reducers_;
  double limit_ = 0;
  double grid_ = 0;
  double per_grid_ = 0;
};

/// Throws a RunError unless two vectors can be combined.
void check_same_length(std::size_t a, std::size_t b);

}  // namespace farheap::dataflow
