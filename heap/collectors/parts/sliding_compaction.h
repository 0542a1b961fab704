#pragma once

#include <vector>

#include "base/units.h"

namespace farheap {

class Gang;
class Space;

/// Serial's full collection, on the gang's first worker: mark in the headers, give each live object its new address,
/// update every reference, and move. Objects keep their order and fill the spaces from the first. Up to `dead_bytes`
/// at the bottom of the first space are left dead, so that the objects above them need not move.
void compact_by_sliding(Gang& gang, const std::vector<Space*>& spaces, Bytes dead_bytes);

}  // namespace farheap
