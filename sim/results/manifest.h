#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/host.h"

namespace farheap {

inline constexpr const char* kManifestFile = "manifest.json";

/// Hashes by path.
using Hashes = std::map<std::string, std::string>;

/// All that a result folder says about itself, and the only place for what differs between two runs of one config.
struct Manifest {
  /// Heads the report.
  std::string title;
  Hashes inputs;
  /// What farheap wrote into the folder.
  Hashes files;
  std::vector<std::string> notes;
  HostUsage host;
};

std::string manifest_json(const Manifest& manifest);
/// Throws an InputError unless the file is just as farheap wrote it.
Manifest read_manifest(const std::string& path);

}  // namespace farheap
