#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "base/random.h"
#include "base/records.h"
#include "base/settings.h"

namespace farheap {

class SimGridScheduler;

const Parameters& fault_parameters();

/// Decides when the executor crashes, and measures how long it takes to get back.
class Faults {
 public:
  Faults(SimGridScheduler& scheduler, Settings& settings, std::uint64_t run_seed);

  /// Whether `schedule` needs to know the time of a run without crashes.
  bool has_shares() const;
  void schedule(Seconds uncrashed_time);
  /// Once, on an actor: the times of crashes count from now.
  void start_clock();
  bool clock_runs() const { return origin_.has_value(); }

  /// Runs `program` on an actor of its own, after the restart time if there has been a crash. Returns false if it
  /// crashed; every other actor is then gone.
  bool survives(const std::function<void()>& program);
  /// A `StepGate`.
  bool allows_step();
  /// The program has got this far, by its own measure, which starts at 0 and is the same in each of its lives.
  void note_progress(std::uint64_t position);

  /// No crash comes after this.
  void note_end();

  void report(RunResult& result) const;
  std::uint64_t steps() const { return steps_; }

  /// Which of the lines that were not yet durable reach their medium in a crash.
  Random random;
  const double kept_lines;

 private:
  void await_next_crash();
  void crash();
  /// Other threads may still have their turn at the instant of a crash, but nothing may come of it.
  void stop_if_down();

  SimGridScheduler& scheduler_;
  const Settings& settings_;
  Seconds restart_time_;
  std::uint64_t crash_step_;
  std::uint64_t skipped_step_;
  std::deque<Seconds> crash_times_;
  std::optional<Seconds> origin_;

  std::uint32_t supervisor_ = 0;
  bool down_ = false;
  std::uint64_t crashes_ = 0;
  std::uint64_t steps_ = 0;

  std::uint64_t furthest_ = 0;
  Seconds furthest_at_ = 0;
  bool behind_ = false;
  Seconds recovery_ = 0;
};

}  // namespace farheap
