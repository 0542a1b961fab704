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
  /// One reducer for each field but the key. No sum of reals may pass `within` in magnitude: it has one bound for
  /// all, or one for each index of the vectors that are summed.
  Reduction(std::vector<Reducer> reducers, const std::vector<double>& within);

  void merge(Objects& objects, Record& into, const Record& from) const;
  bool empty() const { return reducers_.empty(); }

 private:
  struct Grid {
    explicit Grid(double within);
    double add(double a, double b) const;

    double limit = 0;
    double step = 0;
    double per_step = 0;
  };

  Ref add_vectors(Objects& objects, Ref a, Ref b) const;

  std::vector<Reducer> reducers_;
  std::vector<Grid> grids_;
};

/// Throws a RunError unless two vectors can be combined.
void check_same_length(std::size_t a, std::size_t b);

}  // namespace farheap::dataflow
