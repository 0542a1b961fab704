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

  /// From the heap into a buffer of the server's own, whose bytes are on the host and whose address is `buffer_place`.
  void copy_out(std::byte* buffer, Address buffer_place, Range from) {
    touch_range<false>(from.begin, from.size());
    touch_range<true>(buffer_place, from.size());
    for_each_piece(
        from, [&](Address at, Bytes bytes) { std::memcpy(buffer + (at - from.begin), pager_.far_bytes(at), bytes); });
  }
  void copy_in(Range to, const std::byte* buffer, Address buffer_place) {
    touch_range<false>(buffer_place, to.size());
    touch_range<true>(to.begin, to.size());
    for_each_piece(to, [&](Address at, Bytes bytes) {
      std::memcpy(pager_.far_bytes_to_write(at), buffer + (at - to.begin), bytes);
    });
  }

 private:
  // These would show the CPU server's bytes.
  using ThreadContext::copy;
  using ThreadContext::read;
  using ThreadContext::write;
  using ThreadContext::write_around_caches;
  using ThreadContext::zero;

  template <typename Copy>
  void for_each_piece(Range range, Copy copy_piece) {
    count(Op::kCopyWord, range.size() / 8);
    for (Address at = range.begin; at < range.end;) {
      const Address end = std::min(range.end, align_down(at, kPageBytes) + kPageBytes);
      copy_piece(at, end - at);
      at = end;
    }
  }

  Pager& pager_;
};

}  // namespace farheap
