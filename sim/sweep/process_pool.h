#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/units.h"

namespace farheap {

struct Job {
  Bytes memory = 0;
  /// Runs in a forked process. What it returns is handed to the parent.
  std::function<std::string()> work;
};

struct JobEnd {
  enum class How { kReturned, kThrew, kDied };
  How how;
  /// What the job returned, its exception's message, or how its process ended.
  std::string text;
};

struct PoolLimits {
  unsigned processes = 1;
  /// Jobs run side by side only while their memory adds up to no more than this.
  Bytes memory = 0;
};

/// Runs each job in a process of its own, starting them in order. `on_end` gets each job's index as it ends, and
/// `on_tick` is called about once a second. If either throws, or a signal asks to stop, the running jobs are killed.
void run_jobs(const std::vector<Job>& jobs, const PoolLimits& limits,
              const std::function<void(std::size_t, const JobEnd&)>& on_end, const std::function<void()>& on_tick);

}  // namespace farheap
