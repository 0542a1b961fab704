#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/records.h"
#include "sim/config/experiment.h"
#include "sim/results/manifest.h"

namespace farheap {

/// A distinct config among an experiment's points.
struct PlannedRun {
  std::string name;
  const Point* point;  ///< The first that has this config.
  Bytes host_bytes = 0;
  /// Why the settings cannot go together, if so.
  std::optional<std::string> infeasible;
};

/// An experiment of which every point has been checked.
struct Plan {
  std::vector<PlannedRun> runs;
  /// For each point, the index of its run.
  std::vector<std::size_t> run_of_point;
  /// The columns that the sweep adds at the front of summary.csv, and their cells for each point.
  std::vector<std::string> label_columns;
  std::vector<Row> labels;
  /// The experiment with every point listed and every default filled in.
  std::string filled_yaml;
  Hashes inputs;
};

/// Throws an InputError if any point is wrong, other than by being infeasible.
Plan plan_sweep(Experiment& experiment, const HostMemory& host);

/// Names a point in messages: `swap, heap.size=1GiB`.
std::string describe(const Point& point);

}  // namespace farheap
