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
  Hashes inputs;
  /// What farheap wrote into the folder.
  Hashes files;
  std::vector<std::string> notes;
  HostUsage host;
};

std::string manifest_json(const Manifest& manifest);
/// The files that the manifest at `path` lists. Throws an InputError unless it is just as farheap wrote it.
Hashes read_manifest_files(const std::string& path);

}  // namespace farheap
