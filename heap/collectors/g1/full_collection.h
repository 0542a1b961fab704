#pragma once

#include <functional>

#include "heap/collectors/g1/regions.h"

namespace farheap::g1 {

/// Gets each reference as it will be once the objects have moved.
using ReferenceVisitor = std::function<void(Worker&, Address slot, Address target)>;

/// G1's full collection: workers mark in a bitmap, and then each slides the objects of its own regions together.
/// Unless `tight`, regions that are almost wholly alive stay as they are. Every region ends up tenured; those that
/// were emptied are returned for the caller to free. `visit` may be empty.
RegionList collect_whole_heap(Gang& gang, Regions& regions, bool tight, const ReferenceVisitor& visit);

}  // namespace farheap::g1
