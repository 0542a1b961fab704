#pragma once

#include <string>
#include <vector>

#include "sim/validation/hotspot_timing.h"

namespace farheap {

struct ValidateRequest {
  std::string out;
  /// The groups to run; all if empty.
  std::vector<std::string> only;
  /// Runs if it names a machine.
  TimingRequest timing;
};

/// `farheap validate`. Returns 1 if a group leaves its band.
int validate_command(const ValidateRequest& request);

}  // namespace farheap
