#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <vector>

#include "tiers/address.h"

namespace farheap {

/// What the memory servers hold, where that differs from the CPU server's cached copy.
///
/// The arena holds what the CPU server would read. A cached page gets a second copy just before either side first
/// changes it, so neither sees the other's stores until the page is written back or dropped.
class FarView {
 public:
  FarView(std::byte* arena, PageNumber pages) : arena_(arena), copies_(pages) {}

  /// The memory server's bytes at `address`, good to the end of the page.
  std::byte* at(Address address) const {
    Copy* copy = copies_[page_of(address)];
    return copy != nullptr ? copy->data() + address % kPageBytes : arena_ + address;
  }

  /// The same for a page that its memory server has never held. It needs no copy, so young pages mostly have none.
  static const std::byte* blank(Address address) {
    static constexpr Copy kZeros{};
    return kZeros.data() + address % kPageBytes;
  }

  void split(PageNumber page);
  void split_blank(PageNumber page);
  /// The CPU server's bytes replace the memory server's.
  void keep_local(PageNumber page);
  /// The memory server's bytes replace the CPU server's.
  void keep_far(PageNumber page);

 private:
  using Copy = std::array<std::byte, kPageBytes>;

  std::byte* arena_;
  std::vector<Copy*> copies_;
  std::deque<Copy> pool_;
  std::vector<Copy*> unused_;
};

}  // namespace farheap
