#pragma once

#include <vector>

#include "sim/validation/comparison.h"

namespace farheap {

/// The groups of experiments/validation/, which are built into the program. docs/accuracy.md has their format.
std::vector<Group> reference_groups();

/// One file's groups.
std::vector<Group> parse_groups(const Tree& file);

}  // namespace farheap
