#pragma once

#include "workloads/dataflow/program/program.h"

namespace farheap::dataflow {

/// Panthera's static pass (Wang et al., PLDI 2019). From the program's text alone, it tags the steps whose RDDs are
/// persisted, acted on or shuffled: their backbone and buffer sites, and their `tag_reason`.
void tag_steps(Program& program);

}  // namespace farheap::dataflow
