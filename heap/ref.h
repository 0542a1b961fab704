#pragma once

#include <cstdint>

#include "tiers/address.h"

namespace farheap {

/// A raw reference, good only until its thread's next yield point: an allocation, a poll or a blocking call.
/// To keep an object across one, put it in a Handle or a Root. Debug builds trap the use of a stale Ref.
class Ref {
 public:
  Ref() = default;

  explicit operator bool() const { return address_ != 0; }
  bool operator==(const Ref& other) const { return address_ == other.address_; }

 private:
  friend class Mutator;

  Address address_ = 0;
#ifdef FARHEAP_CHECK_REFS
  std::uint64_t yield_points_ = 0;
#endif
};

}  // namespace farheap
