#include "tiers/address_space.h"

#include <algorithm>
#include <stdexcept>

#include "base/errors.h"

namespace farheap {

Range AddressSpace::reserve(Bytes bytes, Bytes alignment) {
  bytes = align_up(bytes, kPageBytes);
  Address begin = align_up(kPageBytes, alignment);
  auto next = reserved_.begin();
  for (; next != reserved_.end() && next->begin < begin + bytes; ++next) begin = align_up(next->end, alignment);
  const Range range{begin, begin + bytes};
  if (range.end > kLimit) throw Infeasible("all heaps and tables together may take at most " + exact_bytes(kLimit));
  if (range.end > end_ && this->bytes() != nullptr) throw std::logic_error("new memory reserved after the start");
  end_ = std::max(end_, range.end);
  reserved_.insert(next, range);
  return range;
}

void AddressSpace::release(Range range) {
  std::erase_if(reserved_, [&](Range other) { return other.begin == range.begin; });
  if (bytes() != nullptr) bytes_.zero(range.begin, range.size());
}

void AddressSpace::map() {
  bytes_ = HostPages(end_);
  page_nodes_ = HostPages(page_of(end_));
}

}  // namespace farheap
