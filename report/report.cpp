#include "report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/names.h"
#include "base/subprocess.h"
#include "report/page.h"
#include "report/plots/gnuplot.h"
#include "report/plots/run_charts.h"

namespace farheap {
namespace {

namespace fs = std::filesystem;

/// Each run once, with the first of its seeds, and named by the axes that set it apart.
std::vector<ReportedRun> distinct_runs(const Results& results) {
  const std::vector<std::string> axes = results.axes_beside({}, results.all());
  std::vector<ReportedRun> runs;
  std::set<std::string> names;
  for (const Results::Group& rows : group_by(results.all(), {"folder", "point"})) {
    if (!is_ok(*rows[0]) && results.rows.size() > 1) continue;
    std::vector<std::string> own = axes;
    std::erase_if(own, [&](const std::string& axis) { return axis != "case" && group_by(rows, {axis}).size() > 1; });
    std::string name = results.label(*rows[0], own);
    if (names.insert(name).second) runs.push_back({name, *rows[0], results.folders[rows[0] - results.rows.data()]});
  }
  return runs;
}

}  // namespace

std::vector<Figure> draw_charts(const std::vector<Chart>& charts, const std::map<std::string, fs::path>& edited_scripts,
                                const fs::path& folder, ReportOutcome& outcome) {
  const fs::path plots = folder / kPlotsFolder;
  std::vector<Figure> figures;
  bool has_gnuplot = true;
  for (const Chart& chart : charts) {
    const auto edited = edited_scripts.find(chart.name);
    const bool is_edited = edited != edited_scripts.end();
    const std::string script = is_edited ? fs::absolute(edited->second).string() : chart.name + ".gp";
    write_file(plots / (chart.name + ".dat"), gnuplot_data(chart));
    if (!is_edited) write_file(plots / script, gnuplot_script(chart));
    const auto end = run_program({"gnuplot", "--default-settings", script}, plots);
    const fs::path svg = plots / (chart.name + ".svg");
    if (!end) {
      has_gnuplot = false;
    } else if (end->succeeded && fs::exists(svg)) {
      figures.push_back({chart.name, chart.caption, read_file(svg, 256 * kMiB)});
      if (is_edited) outcome.notes.push_back(fmt::format("plots/{}.gp is drawn as you edited it", chart.name));
    } else {
      outcome.failed = true;
      outcome.notes.push_back(fmt::format("plots/{0}.gp did not draw {0}.svg: {1}", chart.name, trimmed(end->errors)));
      for (const char* ending : {".svg", ".pdf"}) fs::remove(plots / (chart.name + ending));
    }
  }
  if (!has_gnuplot) outcome.notes.emplace_back("no plot is drawn: install gnuplot, then run 'farheap report'");
  return figures;
}

ReportOutcome write_report(const Results& results, const ReportRequest& request, const fs::path& folder) {
  ReportOutcome outcome;
  std::vector<Chart> charts = sweep_charts(results, request.plots, outcome.notes);
  const bool has_seeds = group_by(results.all(), {"seed"}).size() > 1 && results.rows[0].contains("point");
  for (Chart& chart : run_charts(distinct_runs(results))) {
    if (has_seeds) chart.caption += " First seed only.";
    charts.push_back(std::move(chart));
  }

  const std::vector<Figure> figures = draw_charts(charts, request.edited_scripts, folder, outcome);
  std::vector<std::string> notes = outcome.notes;
  notes.insert(notes.end(), request.notes.begin(), request.notes.end());
  write_file(folder / kReportFile, report_page(request.title, results, figures, notes));
  return outcome;
}

}  // namespace farheap
