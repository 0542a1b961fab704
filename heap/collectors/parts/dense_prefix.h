#pragma once

#include <cstddef>
#include <vector>

#include "base/units.h"

namespace farheap {

/// How many regions at the bottom of the old space a parallel compaction leaves in place, by the rule of JDK 17:
/// the cut that frees the most for each byte handled, among those that leave little enough dead.
std::size_t choose_dense_prefix(const std::vector<Bytes>& live_by_region, Bytes region_bytes, Bytes used,
                                Bytes capacity);

}  // namespace farheap
