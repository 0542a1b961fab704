#include "tiers/host_pages.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/errors.h"

namespace farheap {

HostPages::HostPages(Bytes bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    throw RunError(fmt::format("this host cannot map {}: {}", readable_bytes(bytes), std::strerror(errno)));
  }
  memory_ = {memory, Unmap{bytes}};
  // Only a hint: fewer host TLB misses where the kernel has huge pages to give.
  madvise(memory, bytes, MADV_HUGEPAGE);
}

void HostPages::zero(Bytes offset, Bytes bytes) {
  // The host's pages may be larger than the simulated ones.
  const auto host_page = static_cast<Bytes>(getpagesize());
  const Bytes end = offset + bytes;
  const Bytes inner_begin = std::min(align_up(offset, host_page), end);
  const Bytes inner_end = std::max(align_down(end, host_page), inner_begin);
  std::memset(data() + offset, 0, inner_begin - offset);
  madvise(data() + inner_begin, inner_end - inner_begin, MADV_DONTNEED);
  std::memset(data() + inner_end, 0, end - inner_end);
}

void HostPages::Unmap::operator()(void* memory) const { munmap(memory, bytes); }

}  // namespace farheap
