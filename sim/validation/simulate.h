#pragma once

#include <vector>

#include "sim/validation/comparison.h"

namespace farheap {

/// Fills in every comparison's `simulated`. Each distinct config runs once, in a process of its own.
/// A run that fails leaves its figures empty, and adds an objection to its group.
void simulate(std::vector<Group>& groups, unsigned jobs);

}  // namespace farheap
