#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/input_stream.h"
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

/// Contents by name.
using RunFiles = std::map<std::string, std::string>;
/// summary.csv and the further tables.
RunFiles csv_files(const Row& summary, const RunResult& result);
/// pauses.csv and phases.csv, which may be too large to hold.
std::map<std::string, PieceSource> record_files(const RunResult& result);
/// The CSV files, config.yaml, and a GC log for each CPU server.
RunFiles run_files(const Config& config, const RunResult& result);
void write_files(const std::filesystem::path& folder, const RunFiles& files, Sync sync = Sync::kNow);

}  // namespace farheap
