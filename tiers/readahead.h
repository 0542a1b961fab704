#pragma once

#include <algorithm>
#include <bit>

#include "tiers/address.h"

namespace farheap {

/// Linux's swap readahead by virtual address (mm/swap_state.c), kept for each thread instead of each mapping.
class Readahead {
 public:
  struct Window {
    PageNumber first;
    unsigned pages;
  };

  /// A page that readahead fetched was used.
  void note_hit(PageNumber page) {
    ++hits_;
    previous_page_ = page;
  }

  /// The pages to fetch for a fault on `page`, that page among them.
  Window on_fault(PageNumber page, unsigned limit) {
    const bool rising = page == previous_page_ + 1;
    const bool falling = page + 1 == previous_page_;
    unsigned pages = rising || falling ? 2 : 1;
    if (hits_ > 0) pages = std::bit_ceil(hits_ + 2);
    pages = std::max(std::min(pages, limit), previous_window_ / 2);
    hits_ = 0;
    previous_page_ = page;
    previous_window_ = pages;
    const unsigned before = rising ? 0 : (pages - 1) / (falling ? 1 : 2);
    return {page - std::min(before, page), pages};
  }

 private:
  unsigned hits_ = 0;
  unsigned previous_window_ = 0;
  PageNumber previous_page_ = 0;
};

}  // namespace farheap
