#pragma once

#include "base/records.h"

namespace farheap {

/// HotSpot's GC overhead limit: five full collections in a row that each leave under 2% of the heap free, with
/// over 98% of the time spent in pauses.
class OverheadLimit {
 public:
  void note(const PauseRecord& pause, Bytes free_bytes) {
    paused_ += pause.duration;
    if (pause.kind != PauseKind::kFull) return;
    const Seconds end = pause.start + pause.duration;
    const bool thrashing = paused_ > 0.98 * (end - since_) && free_bytes < pause.capacity / 50;
    in_a_row_ = thrashing ? in_a_row_ + 1 : 0;
    since_ = end;
    paused_ = 0;
  }

  bool exceeded() const { return in_a_row_ >= 5; }

 private:
  Seconds since_ = 0;
  Seconds paused_ = 0;
  int in_a_row_ = 0;
};

}  // namespace farheap
