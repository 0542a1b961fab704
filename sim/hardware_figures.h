#pragma once

#include "base/records.h"

namespace farheap {

class Machine;

/// Adds the hardware columns of summary.csv, tiers.csv, and a note for each tier that got no traffic.
void report_hardware(const Machine& machine, RunResult& result);

}  // namespace farheap
