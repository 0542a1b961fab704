#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "tiers/address.h"

namespace farheap {

class Server;
class ThreadContext;

/// The kernel's cache of one memory-mapped file on the disk: faults, read-around, second-chance eviction and
/// write-back. `Server::map_disk_file` makes one.
class PageCache {
 public:
  PageCache(Server& server, Range file, std::uint64_t capacity_pages);

  /// Before each miss of a core's cache in the file.
  void touch(ThreadContext& thread, PageNumber page, bool write);
  /// Writes the dirty pages to the disk, and keeps them cached.
  void write_back(ThreadContext& thread);
  /// Punches a hole in the file: these pages are neither written nor read again.
  void discard(Range range);

 private:
  enum Flag : std::uint8_t { kCached = 1, kUsed = 2, kDirty = 4, kOnDisk = 8 };

  std::uint8_t& flags(PageNumber page) { return flags_[page - first_]; }
  void fault(ThreadContext& thread, PageNumber page);
  void take_frame(ThreadContext& thread, PageNumber page);
  void clean(ThreadContext& thread, PageNumber page);
  std::size_t node_of(PageNumber page) const;

  Server& server_;
  PageNumber first_;
  std::uint64_t capacity_pages_;
  PageNumber window_pages_;
  std::vector<std::uint8_t> flags_;
  std::deque<PageNumber> cached_;  // Oldest first.
};

}  // namespace farheap
