#pragma once

#include <algorithm>
#include <cstring>

#include "tiers/pager.h"
#include "tiers/thread_context.h"

namespace farheap {

/// A thread on a memory server. It has that server's caches and device, and sees only what was written back.
/// The machine must keep the far view.
class FarContext : public ThreadContext {
 public:
  FarContext(Machine& machine, Processor& memory_server, Cause on_behalf_of, Pager& pager)
      : ThreadContext(machine, memory_server, on_behalf_of), pager_(pager) {}

  template <typename T>
  T load(Address address) {
    touch_to_read(address);
    T value;
    std::memcpy(&value, pager_.far_bytes(address), sizeof value);
    return value;
  }

  template <typename T>
  void store(Address address, T value) {
    touch_to_write(address);
    std::memcpy(pager_.far_bytes_to_write(address), &value, sizeof value);
  }

  /// Where the ranges overlap, `to` is the lower.
  void copy(Address to, Address from, Bytes bytes) {
    count(Op::kCopyWord, bytes / 8);
    touch_range<false>(from, bytes);
    touch_range<true>(to, bytes);
    for (Bytes done = 0; done < bytes;) {
      const Bytes piece =
          std::min({bytes - done, kPageBytes - (to + done) % kPageBytes, kPageBytes - (from + done) % kPageBytes});
      std::byte* target = pager_.far_bytes_to_write(to + done);
      std::memmove(target, pager_.far_bytes(from + done), piece);
      done += piece;
    }
  }

 private:
  // These would show the CPU server's bytes.
  using ThreadContext::read;
  using ThreadContext::write;
  using ThreadContext::write_around_caches;
  using ThreadContext::zero;

  Pager& pager_;
};

}  // namespace farheap
