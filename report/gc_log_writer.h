#pragma once

#include <string>

#include "base/records.h"

namespace farheap {

/// A CPU server's pauses and phases as HotSpot's `-Xlog:gc*` prints them, for tools that read such logs.
std::string unified_gc_log(const RunResult& result, const std::string& collector, int server);

}  // namespace farheap
