#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/records.h"
#include "sim/config/writer.h"
#include "sim/results/manifest.h"
#include "sim/simulation.h"

namespace farheap {

// The steps that `run` and `sweep` share.

/// Throws an InputError at `heap.size` if the simulation may need more memory than the host allows.
void check_fits_host(const Simulation& simulation, const HostMemory& host);

/// A name that is equal for configs that give the same result. It depends on the contents of input files, and not
/// on their folders. `inputs` remembers their hashes.
std::string run_name(const std::vector<ConfigValue>& values, Hashes& inputs);

/// The row of summary.csv.
Row summary_row(const Config& config, const RunResult& result);
void write_tables(const std::filesystem::path& folder, const Row& summary, const RunResult& result);
/// Writes the CSV files and config.yaml.
void write_run(const std::filesystem::path& folder, const Config& config, const RunResult& result);
/// Writes gc.log, and gc-1.log and so on for further CPU servers.
void write_gc_logs(const std::filesystem::path& folder, const Config& config, const RunResult& result);

}  // namespace farheap
