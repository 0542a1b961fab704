#pragma once

#include <string>

#include "base/input_stream.h"
#include "workloads/heapdump/object_graph.h"

namespace farheap {

/// Reads a heap dump in the binary HPROF format, in one pass. Each class is an object and a root too.
/// Throws an InputError about `name` if the dump is damaged or cut off.
ObjectGraph read_hprof(const PieceSource& source, const std::string& name);

}  // namespace farheap
