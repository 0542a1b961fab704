#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tiers/address.h"
#include "tiers/host_pages.h"

namespace farheap {

/// The one simulated address space: who has reserved what, the real bytes, and each page's memory node.
class AddressSpace {
 public:
  static constexpr Bytes kLimit = 4096 * kGiB;
  static constexpr std::uint8_t kNoNode = 0;
  /// Set in a page's entry, like a cleared present or accessed bit: the server hears of each miss in that page.
  static constexpr std::uint8_t kWatched = 0x80;

  /// After `map`, only a range that was released can be had again.
  Range reserve(Bytes bytes, Bytes alignment);
  /// The range reads as zeros afterwards.
  void release(Range range);
  /// Gives the reserved ranges their bytes. Checking a config stops short of this.
  void map();

  Address end() const { return end_; }
  std::byte* bytes() const { return bytes_.data(); }
  /// For each page: its node's index within its server, plus one; `kNoNode` while it is nowhere.
  std::uint8_t* page_nodes() const { return page_nodes_.data<std::uint8_t>(); }

 private:
  std::vector<Range> reserved_;  // By address.
  Address end_ = kPageBytes;
  HostPages bytes_;
  HostPages page_nodes_;
};

}  // namespace farheap
