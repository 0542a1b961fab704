#pragma once

#include <string>
#include <vector>

#include "sim/validation/comparison.h"

namespace farheap {

struct TimingRequest {
  /// A machine file that describes this host.
  std::string machine;
  /// A JDK 8 `java`, to time CMS too; or empty.
  std::string java8;
  unsigned repeats = 5;
};

/// Runs the cases of experiments/validation/timing.yaml on this host's `java`, and returns two groups with the
/// medians as their references: total time, and total pause time.
std::vector<Group> time_hotspot(const TimingRequest& request);

/// Once the pause times are simulated: objects to each pair of JDK 17's collectors that HotSpot orders beyond doubt
/// and farheap orders the other way.
void check_order(Group& pauses);

}  // namespace farheap
