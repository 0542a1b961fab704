#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/sweep/plan.h"
#include "sim/sweep/point_store.h"
#include "sim/sweep/process_pool.h"
#include "sim/sweep/slurm.h"

namespace farheap {

struct SweepResult {
  /// The rows of summary.csv, one for each point.
  std::vector<Row> rows;
  std::vector<std::string> notes;
  /// Whether a run failed for another reason than running out of simulated memory.
  bool has_errors = false;
};

/// Gets the runs of a plan into a store, and from there into a result folder.
class Sweep {
 public:
  Sweep(Experiment& experiment, const Plan& plan, const PointStore& store)
      : experiment_(experiment), plan_(plan), store_(store) {}

  void simulate_missing(const PoolLimits& limits);
  /// False if the job is left to run.
  bool submit_missing(const SlurmArray& array, const SlurmOptions& options, unsigned at_once);
  /// Writes all files of the result but the report and the manifest.
  SweepResult collect(const std::filesystem::path& folder);

 private:
  std::vector<PendingRun> missing_runs();

  Experiment& experiment_;
  const Plan& plan_;
  const PointStore& store_;
  std::string reason_for_loss_ = "its result vanished from the store";
};

}  // namespace farheap
