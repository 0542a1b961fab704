#pragma once

#include <algorithm>
#include <optional>

#include "heap/collectors/g1/forecast.h"

namespace farheap::g1 {

/// HotSpot's initiating heap occupancy. Once three cycles have been timed, marking starts so that the first mixed
/// pause comes just before the heap is full.
class MarkingTrigger {
 public:
  MarkingTrigger(Bytes heap_bytes, double first_share, bool adaptive)
      : heap_bytes_(static_cast<double>(heap_bytes)), first_share_(first_share), adaptive_(adaptive) {}

  /// In tenured bytes.
  double threshold() const {
    constexpr int kSamples = 3;
    constexpr double kUsableShare = 0.85;  // Without the reserve, and the garbage that mixed pauses leave.
    if (!adaptive_ || std::min(time_to_mixed_.samples(), growth_rate_.samples()) < kSamples) {
      return first_share_ * heap_bytes_;
    }
    return std::max(0.0, kUsableShare * heap_bytes_ - time_to_mixed_.value() * growth_rate_.value() - young_bytes_);
  }

  /// `young_bytes` is what the young regions would take if the reserve did not hold them back.
  void note_young_pause(Seconds program_time, Bytes tenured_growth, Bytes young_bytes) {
    if (program_time <= 0) return;
    growth_rate_.add(static_cast<double>(tenured_growth) / program_time);
    young_bytes_ = static_cast<double>(young_bytes);
  }

  // These take the time for which the program has run.
  void note_cycle_start(Seconds clock) { cycle_start_ = clock; }
  void note_mixed_pause(Seconds clock) {
    if (cycle_start_) time_to_mixed_.add(clock - *cycle_start_);
    forget_cycle();
  }
  void forget_cycle() { cycle_start_.reset(); }

 private:
  double heap_bytes_;
  double first_share_;
  bool adaptive_;
  Forecast time_to_mixed_;
  Forecast growth_rate_;
  double young_bytes_ = 0;
  std::optional<Seconds> cycle_start_;
};

}  // namespace farheap::g1
