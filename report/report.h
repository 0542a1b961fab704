#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "report/page.h"
#include "report/plots/sweep_charts.h"
#include "report/results.h"

namespace farheap {

inline constexpr const char* kReportFile = "report.html";
inline constexpr const char* kPlotsFolder = "plots";

struct ReportRequest {
  std::string title;
  std::vector<PlotRequest> plots;
  /// What the runs had to say, for the page.
  std::vector<std::string> notes;
  /// Scripts to draw with in place of farheap's own, by the chart's name. They are not written.
  std::map<std::string, std::filesystem::path> edited_scripts;
};

struct ReportOutcome {
  std::vector<std::string> notes;
  /// Whether gnuplot failed on a script. That it is not installed is only a note.
  bool failed = false;
};

/// Writes plots/ into `folder`, and returns the figures that were drawn.
std::vector<Figure> draw_charts(const std::vector<Chart>& charts,
                                const std::map<std::string, std::filesystem::path>& edited_scripts,
                                const std::filesystem::path& folder, ReportOutcome& outcome);

/// Writes report.html and plots/ into `folder`.
ReportOutcome write_report(const Results& results, const ReportRequest& request, const std::filesystem::path& folder);

}  // namespace farheap
