#pragma once

#include <string>
#include <vector>

#include "report/report.h"
#include "sim/results/result_folder.h"

namespace farheap {

/// Stages report.html and plots/ for the CSV files of `sources`, and prints what the user should know about them.
/// The plots are those in the sources' config.yaml, if any. False if gnuplot failed on a script.
bool stage_report(ResultFolder& folder, const std::vector<ReportSource>& sources, ReportRequest request);
/// The same for the CSV files that are staged in the folder itself.
bool stage_report(ResultFolder& folder, const std::string& title, const std::vector<std::string>& notes);

/// `farheap report`. One result folder is drawn in place, unless `out` names another.
int report_command(const std::vector<std::string>& folders, const std::string& out);

}  // namespace farheap
