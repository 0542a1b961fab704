#pragma once

#include "base/records.h"

namespace farheap {

/// Hears of each pause while the heap is at rest. Only `at_rest` may let simulated time pass.
class PauseListener {
 public:
  virtual ~PauseListener() = default;

  virtual void before_pause() {}
  /// The collector's work is done, and the pause lasts until this returns.
  virtual void at_rest() {}
  virtual void after_pause(const PauseRecord& /*pause*/) {}
};

}  // namespace farheap
