#include "sim/run.h"

#include <fmt/core.h>

#include "report/csv.h"
#include "report/gc_log_writer.h"
#include "report/pauses.h"
#include "report/summary.h"
#include "sim/config/schema.h"
#include "sim/config/yaml.h"
#include "sim/results/hash.h"

namespace farheap {

void check_fits_host(const Simulation& simulation, const HostMemory& host) {
  if (simulation.host_bytes() <= host.limit) return;
  const std::string cause = fmt::format(
      "this set-up may need {} of host memory, but {} {}", readable_bytes(simulation.host_bytes()),
      host.limited_by_cgroup ? "the cgroup limit on this host is" : "this host has", readable_bytes(host.limit));
  // Not Infeasible: a sweep's results must not depend on the host.
  throw InputError(simulation.config().heap.infeasible("size", cause).what());
}

std::string run_name(const std::vector<ConfigValue>& values, Hashes& inputs) {
  std::string identity;
  for (const ConfigValue& value : values) {
    std::string canonical = value.canonical;
    if (value.is_input_file) {
      if (!inputs.contains(value.text)) inputs[value.text] = hash_file(value.text);
      canonical = std::filesystem::path(value.text).filename().string() + inputs[value.text];
    }
    identity += value.key + '\0' + canonical + '\0';
  }
  // Without the letter, a spreadsheet would read some names as numbers.
  return "p" + hash_text(identity).substr(0, 15);
}

Row summary_row(const Config& config, const RunResult& result) {
  Row row = summarize(result, config.machine.cpu.integer("servers"));
  row["machine"] = config.machine_name;
  row["scale"] = config.run.cell("scale");
  row["seed"] = config.run.cell("seed");
  Config readable = config;
  for (const Section& section : sections()) {
    if (section.is_axis()) row[section.path] = section.in(readable).name;
  }
  return row;
}

void write_files(const std::filesystem::path& folder, const RunFiles& files, Sync sync) {
  for (const auto& [name, text] : files) write_file(folder / name, text, sync);
}

RunFiles csv_files(const Row& summary, const RunResult& result) {
  RunFiles files = {{"summary.csv", to_csv(summary_table({summary}))}};
  for (const auto& [stem, table] : result.tables) files[stem + ".csv"] = to_csv(table);
  return files;
}

std::map<std::string, PieceSource> record_files(const RunResult& result) {
  return {{"pauses.csv", pauses_csv(result.pauses)}, {"phases.csv", phases_csv(result.phases)}};
}

RunFiles run_files(const Config& config, const RunResult& result) {
  RunFiles files = csv_files(summary_row(config, result), result);
  for (const auto& [name, source] : record_files(result)) {
    for (std::string_view piece = source(); !piece.empty(); piece = source()) files[name] += piece;
  }
  files["config.yaml"] = write_yaml(nest(config_values(config)));
  for (int server = 0; server < static_cast<int>(config.machine.cpu.integer("servers")); ++server) {
    files[server == 0 ? "gc.log" : fmt::format("gc-{}.log", server)] =
        unified_gc_log(result, config.collector.name, server);
  }
  return files;
}

}  // namespace farheap
