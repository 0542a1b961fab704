#pragma once

#include "heap/collectors/registry.h"
#include "tiers/placement.h"
#include "workloads/registry.h"

namespace farheap {

// A program that links farheap::cli calls these before `run_command_line`. A name that is taken is a logic_error.

void add_collector(CollectorChoice choice);
void add_placement(Choice<PlacementFactory> choice);
void add_workload(WorkloadChoice choice);

}  // namespace farheap
