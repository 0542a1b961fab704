#pragma once

#include <string>

namespace farheap {

struct HostMeasurement;

/// A machine file with what was measured. Its comments say what was not.
std::string machine_file(const HostMeasurement& host);

/// `farheap calibrate`: prints the file, and writes it to `out`.
int calibrate_command(const std::string& out, bool force);

}  // namespace farheap
