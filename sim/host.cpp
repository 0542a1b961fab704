#include "sim/host.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

namespace farheap {
namespace {

namespace fs = std::filesystem;

constexpr Bytes kUnlimited = std::numeric_limits<Bytes>::max();

Bytes meminfo(const fs::path& root, const std::string& label) {
  std::ifstream file(root / "proc/meminfo");
  Bytes kibibytes = 0;
  for (std::string word; file >> word;) {
    if (word == label && file >> kibibytes) return kibibytes * kKiB;
  }
  return kUnlimited;
}

/// The least limit of a group and those that enclose it. A container may see only the top ones, or say `max`.
Bytes least_limit(const fs::path& mount, fs::path group, const char* limit_file) {
  Bytes least = kUnlimited;
  for (group = group.relative_path();; group = group.parent_path()) {
    if (Bytes limit = 0; std::ifstream(mount / group / limit_file) >> limit) least = std::min(least, limit);
    if (group.empty()) return least;
  }
}

Bytes cgroup_limit(const fs::path& root) {
  const fs::path mounts = root / "sys/fs/cgroup";
  std::ifstream file(root / "proc/self/cgroup");
  Bytes least = kUnlimited;
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, group)) {
    if (controllers.empty()) {
      least = std::min(least, least_limit(mounts, group, "memory.max"));
    } else if (controllers.find("memory") != std::string::npos) {
      least = std::min(least, least_limit(mounts / controllers, group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

Seconds seconds(const timeval& time) {
  return static_cast<Seconds>(time.tv_sec) + static_cast<Seconds>(time.tv_usec) / 1e6;
}

}  // namespace

HostMemory host_memory(const std::string& root) {
  const Bytes installed = meminfo(root, "MemTotal:");
  const Bytes limit = std::min(installed, cgroup_limit(root));
  return {limit, std::min(limit, meminfo(root, "MemAvailable:")), limit < installed};
}

unsigned host_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

HostUsage Stopwatch::usage() const {
  HostUsage total{.elapsed = elapsed()};
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    total.cpu += seconds(usage.ru_utime) + seconds(usage.ru_stime);
    total.peak_memory = std::max(total.peak_memory, static_cast<Bytes>(usage.ru_maxrss) * kKiB);
  }
  return total;
}

}  // namespace farheap
