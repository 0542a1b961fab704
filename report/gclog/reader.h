#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/gclog/gc_log.h"

namespace farheap {

// Both throw an InputError for a text that is no HotSpot GC log.

/// The files may be gzipped, and the pieces of a rotated set may come in any order.
GcLog read_gc_log(const std::vector<std::string>& paths);
/// `name` stands for the text in messages.
GcLog parse_gc_log(std::string_view text, const std::string& name);

}  // namespace farheap
