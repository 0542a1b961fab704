#pragma once

#include <cstdint>

#include "tiers/address.h"

namespace farheap {

/// The first 8 bytes of every object. All its bits are assigned here:
///
///     63           32 31      10 9         6 5   2 1     0
///     | context (32) | hash (22) | collector | age | state |
///
/// A forwarded object keeps only its new address, and a gap between objects only its size. A new object's is 0.
class MarkWord {
 public:
  static constexpr unsigned kMaxAge = 15;
  static constexpr std::uint32_t kMaxHash = (1U << 22) - 1;

  MarkWord() = default;
  static MarkWord forwarding(Address to) { return MarkWord(to | kForwarded); }
  static MarkWord gap(Bytes bytes) { return MarkWord(bytes | kGap); }

  bool is_marked() const { return state() == kMarked; }
  bool is_gap() const { return state() == kGap; }
  bool is_forwarded() const { return state() == kForwarded; }
  Address forwardee() const { return bits_ - kForwarded; }
  Bytes gap_bytes() const { return bits_ - kGap; }

  unsigned age() const { return get<2, 4>(); }
  unsigned collector_bits() const { return get<6, 4>(); }
  /// 0 until somebody asks for it. It does not depend on the address.
  std::uint32_t hash() const { return get<10, 22>(); }
  std::uint32_t context() const { return get<32, 32>(); }
  /// Whether it holds more than an age, and so must be saved while a forwarding address takes its place.
  bool must_be_preserved() const { return bits_ >> 6 != 0; }

  MarkWord with_marked(bool marked) const { return with<0, 2>(marked ? kMarked : kPlain); }
  MarkWord with_age(unsigned age) const { return with<2, 4>(age); }
  MarkWord with_collector_bits(unsigned bits) const { return with<6, 4>(bits); }
  MarkWord with_hash(std::uint32_t hash) const { return with<10, 22>(hash); }
  MarkWord with_context(std::uint32_t context) const { return with<32, 32>(context); }

 private:
  enum State : std::uint32_t { kPlain, kMarked, kGap, kForwarded };

  explicit MarkWord(std::uint64_t bits) : bits_(bits) {}
  std::uint32_t state() const { return get<0, 2>(); }

  template <unsigned kShift, unsigned kWidth>
  std::uint32_t get() const {
    return static_cast<std::uint32_t>(bits_ >> kShift & ((std::uint64_t{1} << kWidth) - 1));
  }
  template <unsigned kShift, unsigned kWidth>
  MarkWord with(std::uint64_t value) const {
    constexpr std::uint64_t kMask = ((std::uint64_t{1} << kWidth) - 1) << kShift;
    return MarkWord((bits_ & ~kMask) | (value << kShift & kMask));
  }

  std::uint64_t bits_;
};

}  // namespace farheap
