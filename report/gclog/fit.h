#pragma once

#include <string>
#include <vector>

#include "report/gclog/gc_log.h"

namespace farheap {

/// A config of the workload `synthetic` that mimics a log. docs/your-application.md explains the method.
struct Fit {
  std::string collector;
  Bytes heap = 0;
  Bytes young = 0;  ///< 0 leaves it to the collector.
  std::uint64_t survivor_ratio = 8;

  Bytes allocated = 0;
  double allocation_rate = 0;  ///< 0 if the log has no times.
  Bytes live = 0;
  Bytes startup = 0;
  Bytes lifetime = 0;
  double replaced = 0;
  double batched = 0;
  Bytes batch_size = 0;

  /// The share of the log's allocation that the config covers.
  double coverage = 1;
  /// What the log cannot tell, and what stands in for it.
  std::vector<std::string> caveats;
};

/// Throws an InputError if the log has too few collections with sizes.
Fit fit_log(const GcLog& log);
/// With comments.
std::string fit_yaml(const Fit& fit, const JvmSettings& jvm);

}  // namespace farheap
