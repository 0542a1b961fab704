#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/records.h"
#include "report/plots/chart.h"

namespace farheap {

/// A simulated or logged run. A CSV file that its folder lacks only leaves out the charts that need it.
struct ReportedRun {
  std::string name;
  Row summary;
  std::filesystem::path folder;
};

/// The charts that explain one run, or compare several. Of many runs, an evenly spaced choice is shown.
std::vector<Chart> run_charts(const std::vector<ReportedRun>& runs);

}  // namespace farheap
