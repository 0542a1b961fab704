#include "sim/sweep/sweep.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "report/csv.h"
#include "report/summary.h"
#include "sim/config/yaml.h"
#include "sim/run.h"
#include "sim/stores.h"
#include "sim/sweep/progress.h"

namespace farheap {
namespace {

using nlohmann::json;

/// What the sweep keeps of a run.
struct Outcome {
  Status status = Status::kOk;
  Row row;
  std::vector<std::string> notes;
};

std::string encode(const Outcome& outcome) {
  json row = json::object();
  for (const auto& [column, cell] : outcome.row) {
    json& slot = row[column];
    std::visit(
        [&]<typename Value>(const Value& value) {
          if constexpr (!std::is_same_v<Value, std::monostate>) slot = value;
        },
        cell);
  }
  const json message = {{"status", outcome.status}, {"row", row}, {"notes", outcome.notes}};
  return message.dump(-1, ' ', false, json::error_handler_t::replace);
}

Outcome decode(const std::string& text) {
  const json message = json::parse(text);
  Outcome outcome{.status = message["status"], .notes = message["notes"]};
  for (const auto& [column, value] : message["row"].items()) {
    Cell& cell = outcome.row[column];
    if (value.is_string()) cell = value.get<std::string>();
    if (value.is_number_float()) cell = value.get<double>();
    if (value.is_number_integer()) cell = value.get<std::int64_t>();
    if (value.is_number_unsigned()) cell = value.get<std::uint64_t>();
  }
  return outcome;
}

Outcome record(const std::filesystem::path& folder, const Config& config, const RunResult& result) {
  write_run(folder, config, result);
  Outcome outcome{result.status, summary_row(config, result), result.notes};
  if (result.status != Status::kOk) outcome.notes.push_back(status_name(result.status) + ": " + result.failure);
  return outcome;
}

Outcome simulate(const std::filesystem::path& folder, Config config) {
  RunResult result;
  try {
    give_own_store(config, folder.filename());
    Simulation simulation(config);
    config = simulation.config();
    result = simulation.run();
  } catch (const std::exception& error) {
    result = {.status = Status::kError, .failure = error.what()};
  }
  return record(folder, config, result);
}

std::vector<Outcome> run_all(Experiment& experiment, const Plan& plan, const PoolLimits& limits,
                             const std::filesystem::path& points) {
  std::vector<Outcome> outcomes(plan.runs.size());
  const auto record_failure = [&](std::size_t index, Status status, const std::string& failure) {
    const PlannedRun& run = plan.runs[index];
    std::filesystem::remove_all(points / run.name);
    outcomes[index] = record(points / run.name, experiment.bind(*run.point), {status, failure});
  };
  std::vector<Job> jobs;
  std::vector<std::size_t> run_of_job;
  for (std::size_t index = 0; index < plan.runs.size(); ++index) {
    const PlannedRun* run = &plan.runs[index];
    if (run->infeasible) {
      record_failure(index, Status::kInfeasible, *run->infeasible);
      continue;
    }
    jobs.push_back(
        {run->host_bytes, [&, run] { return encode(simulate(points / run->name, experiment.bind(*run->point))); }});
    run_of_job.push_back(index);
  }
  Progress progress(jobs.size());
  const auto on_end = [&](std::size_t job, const JobEnd& end) {
    if (end.how == JobEnd::How::kThrew) throw RunError(end.text);  // Its files could not be written.
    if (end.how == JobEnd::How::kDied) record_failure(run_of_job[job], Status::kError, end.text);
    if (end.how == JobEnd::How::kReturned) outcomes[run_of_job[job]] = decode(end.text);
    progress.advance();
  };
  run_jobs(jobs, limits, on_end, [&] { progress.draw(); });
  return outcomes;
}

/// Compares each row with the baseline case's row for the same swept values.
void add_ratios(std::vector<Row>& rows, const std::vector<Point>& points, const std::string& baseline) {
  std::map<std::string, double> baseline_times;
  const auto time_of = [&](std::size_t i) { return number_in(cell_at(rows[i], "time_s")).value_or(0); };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (points[i].case_name == baseline) baseline_times[inline_yaml(points[i].labels)] = time_of(i);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double baseline_time = baseline_times[inline_yaml(points[i].labels)];
    if (baseline_time == 0 || time_of(i) == 0) continue;
    rows[i]["speedup"] = baseline_time / time_of(i);
    rows[i]["slowdown"] = time_of(i) / baseline_time;
  }
}

}  // namespace

SweepResult run_sweep(Experiment& experiment, const Plan& plan, const PoolLimits& limits,
                      const std::filesystem::path& folder) {
  const std::vector<Outcome> outcomes = run_all(experiment, plan, limits, folder / "points");
  SweepResult result;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    result.has_errors |= outcomes[index].status == Status::kError;
    for (const std::string& note : outcomes[index].notes) {
      result.notes.push_back(fmt::format("{}: {}", describe(*plan.runs[index].point), note));
    }
  }
  for (std::size_t point = 0; point < plan.labels.size(); ++point) {
    const std::size_t run = plan.run_of_point[point];
    Row& row = result.rows.emplace_back(outcomes[run].row);
    row.insert(plan.labels[point].begin(), plan.labels[point].end());
    row["point"] = plan.runs[run].name;
  }
  std::vector<std::string> leading = plan.label_columns;
  if (experiment.baseline()) {
    add_ratios(result.rows, experiment.points(), *experiment.baseline());
    leading.insert(leading.end(), {"speedup", "slowdown"});
  }
  leading.emplace_back("point");
  write_file(folder / "summary.csv", to_csv(summary_table(result.rows, leading)));
  write_file(folder / "config.yaml", plan.filled_yaml);
  return result;
}

}  // namespace farheap
