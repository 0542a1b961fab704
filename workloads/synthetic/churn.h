#pragma once

#include "base/parameter.h"
#include "workloads/synthetic/items.h"
#include "workloads/workload.h"

namespace farheap {

/// The keys that `synthetic` and `heapdump` share.
Parameters churn_parameters(const std::string& default_allocated);

/// Runs `body(mutator, number)` on that many threads, and returns the sum of their results.
std::uint64_t sum_over_threads(Heap& heap, std::uint64_t threads,
                               const std::function<std::uint64_t(Mutator&, std::uint64_t)>& body);

/// Allocation, reads and stores at set rates, on top of a live set.
class Churn {
 public:
  Churn(const Environment& environment, Settings& settings);

  const Items& items() const { return items_; }
  /// Books the computation that goes with allocating this much on one of `threads` threads.
  void compute(Mutator& m, Bytes allocated, std::uint64_t threads = 1) const;
  /// On an actor that is no mutator. Returns a checksum of what was read.
  std::uint64_t run(LiveSet& live) const;

 private:
  class Thread;

  Heap& heap_;
  Items items_;
  std::uint64_t seed_;
  std::uint64_t threads_;
  Bytes allocated_;
  Bytes lifetime_;
  Bytes batch_size_;
  double replaced_;
  double batched_;
  double reads_;
  double mutations_;
  /// In steps of arithmetic for each byte: all that the rate allows, and what making items takes anyway.
  double allowed_steps_;
  double own_steps_;
};

}  // namespace farheap
