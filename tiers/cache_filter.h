#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tiers/address.h"

namespace farheap {

/// A core's own cache, direct-mapped. It only filters: a line is dirty in the last-level cache from its first store.
class CacheFilter {
 public:
  /// `capacity` is a power of two, and at least a page, so that a line's page number is enough of a tag.
  explicit CacheFilter(Bytes capacity) : tags_(capacity / kLineBytes), mask_(tags_.size() - 1) {}

  bool can_read(LineNumber line) const { return tags_[line & mask_] / 2 == page_of_line(line); }
  bool can_write(LineNumber line) const { return tags_[line & mask_] == tag(line, true); }
  void fill(LineNumber line, bool writable) { tags_[line & mask_] = tag(line, writable); }
  void drop(LineNumber line) {
    if (can_read(line)) tags_[line & mask_] = 0;
  }
  void clear() { std::fill(tags_.begin(), tags_.end(), 0); }

 private:
  static std::uint32_t tag(LineNumber line, bool writable) { return page_of_line(line) * 2 + (writable ? 1 : 0); }

  std::vector<std::uint32_t> tags_;
  std::uint64_t mask_;
};

}  // namespace farheap
