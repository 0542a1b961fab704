#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/sweep/plan.h"
#include "sim/sweep/process_pool.h"

namespace farheap {

struct SweepResult {
  /// The rows of summary.csv, one for each point.
  std::vector<Row> rows;
  std::vector<std::string> notes;
  /// Whether a run failed for another reason than running out of simulated memory.
  bool has_errors = false;
};

/// Simulates each run of the plan in a process of its own, and writes all files of the result but the manifest.
SweepResult run_sweep(Experiment& experiment, const Plan& plan, const PoolLimits& limits,
                      const std::filesystem::path& folder);

}  // namespace farheap
