#pragma once

#include <chrono>
#include <string>

#include "base/units.h"

namespace farheap {

inline constexpr const char* kOwnExecutable = "/proc/self/exe";

struct HostMemory {
  /// The most that this process can ever have.
  Bytes limit = 0;
  /// The part of `limit` that other programs have left free.
  Bytes available = 0;
  bool limited_by_cgroup = false;
};

/// Reads /proc and /sys below `root`. Both versions of cgroups count, and so do the limits of enclosing groups.
HostMemory host_memory(const std::string& root = "/");
/// The processors that this process may run on.
unsigned host_cores();

struct HostUsage {
  Seconds elapsed = 0;
  Seconds cpu = 0;        ///< With the children that have ended.
  Bytes peak_memory = 0;  ///< Of the largest process.
};

class Stopwatch {
 public:
  Seconds elapsed() const { return std::chrono::duration<Seconds>(std::chrono::steady_clock::now() - start_).count(); }
  HostUsage usage() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace farheap
