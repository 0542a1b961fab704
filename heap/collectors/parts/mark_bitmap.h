#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "heap/heap.h"
#include "tiers/thread_context.h"

namespace farheap {

/// One bit for each word of the heap, in simulated memory. A block is the heap that 64 bits cover.
class MarkBitmap {
 public:
  static constexpr Bytes kBlockBytes = 64 * kWordBytes;

  explicit MarkBitmap(Heap& heap) : MarkBitmap(heap.range(), heap.reserve_table(heap.range().size() / 64).begin) {}
  MarkBitmap(Range covered, Address table) : origin_(table - covered.begin / 64) {}

  /// Where the bits of every block that `range` touches lie.
  Range bits_of(Range range) const { return {bits_for(range.begin), bits_for(align_up(range.end, kBlockBytes))}; }

  std::uint64_t block_bits(ThreadContext& thread, Address address) const {
    return thread.load<std::uint64_t>(bits_for(address));
  }
  bool is_set(ThreadContext& thread, Address address) const {
    return (block_bits(thread, address) >> bit_of(address) & 1) != 0;
  }
  /// The marked bytes between the start of its block and `address`.
  Bytes marked_before(ThreadContext& thread, Address address) const {
    return std::popcount(block_bits(thread, address) & ~(kAll << bit_of(address))) * kWordBytes;
  }

  void set(ThreadContext& thread, Range words) const {
    for (Address from = words.begin; from < words.end;) {
      const Address to = std::min(words.end, align_down(from, kBlockBytes) + kBlockBytes);
      const std::uint64_t bits = kAll >> (64 - (to - from) / kWordBytes) << bit_of(from);
      thread.store(bits_for(from), block_bits(thread, from) | bits);
      from = to;
    }
  }

  /// The first marked word in `range`, or its end.
  Address next_set(ThreadContext& thread, Range range) const {
    for (Address from = range.begin; from < range.end; from = align_down(from, kBlockBytes) + kBlockBytes) {
      const std::uint64_t bits = block_bits(thread, from) >> bit_of(from);
      if (bits != 0) return std::min(range.end, from + std::countr_zero(bits) * kWordBytes);
    }
    return range.end;
  }

  /// The last marked word in `range`, which starts and ends on a block, or 0.
  Address last_set(ThreadContext& thread, Range range) const {
    for (Address end = range.end; end > range.begin; end -= kBlockBytes) {
      const std::uint64_t bits = block_bits(thread, end - kBlockBytes);
      if (bits != 0) return end - (1 + std::countl_zero(bits)) * kWordBytes;
    }
    return 0;
  }

  /// Clears every block that `range` touches.
  void clear(ThreadContext& thread, Range range) const { thread.zero(bits_of(range).begin, bits_of(range).size()); }

 private:
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};

  Address bits_for(Address address) const { return origin_ + address / kBlockBytes * sizeof(std::uint64_t); }
  static unsigned bit_of(Address address) { return address / kWordBytes % 64; }

  Address origin_;
};

}  // namespace farheap
