#pragma once

#include <array>

#include "heap/mark_word.h"

namespace farheap {

/// The bytes that a young collection left in the survivor space, by age.
class AgeTable {
 public:
  void add(unsigned age, Bytes bytes) { bytes_[age] += bytes; }

  /// HotSpot's rule: the least age at which the survivors of that age or less fill over half the space.
  unsigned threshold(Bytes survivor_capacity, unsigned limit) const {
    Bytes total = 0;
    for (unsigned age = 1; age < limit; ++age) {
      total += bytes_[age];
      if (total > survivor_capacity / 2) return age;
    }
    return limit;
  }

 private:
  std::array<Bytes, MarkWord::kMaxAge + 1> bytes_{};
};

}  // namespace farheap
