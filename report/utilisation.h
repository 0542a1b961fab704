#pragma once

#include <vector>

#include "base/units.h"

namespace farheap {

/// Minimum mutator utilisation (Cheng and Blelloch, PLDI 2001) of one heap.
class Utilisation {
 public:
  /// Pauses come in order of time.
  void add_pause(Seconds start, Seconds duration);
  /// The least share of any `window` between `begin` and `end` that is left to the program.
  double minimum(Seconds window, Seconds begin, Seconds end) const;

 private:
  struct Pause {
    Seconds start;
    Seconds end;
    Seconds paused_before;
  };
  Seconds paused_until(Seconds time) const;

  std::vector<Pause> pauses_;
};

}  // namespace farheap
