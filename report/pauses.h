#pragma once

#include <optional>
#include <vector>

#include "base/input_stream.h"
#include "base/records.h"

namespace farheap {

/// What the pause metrics need to know beside the pauses.
struct PauseContext {
  Seconds time = 0;
  /// Each CPU server has a heap and pauses of its own.
  std::uint64_t servers = 1;
  /// The share of the heap in use at the end, if known.
  std::optional<double> used_at_end;
};

/// The columns of summary.csv that follow from the pauses, which are in order of time. docs/results.md defines them.
Row pause_metrics(const std::vector<PauseRecord>& pauses, const PauseContext& context);

/// `young`, `mixed`, `full` or `other`.
std::string kind_name(PauseKind kind);

/// The concurrent phases, counted by whether they free memory. Empty if there are none.
Row phase_metrics(const std::vector<PhaseRecord>& phases);

/// A log may have millions of records, so their text is made piece by piece. They must outlive the source.
PieceSource pauses_csv(const std::vector<PauseRecord>& pauses);
PieceSource phases_csv(const std::vector<PhaseRecord>& phases);

}  // namespace farheap
