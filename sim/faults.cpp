#include "sim/faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "sim/simgrid_scheduler.h"

namespace farheap {
namespace {

constexpr std::uint64_t kEnd = std::numeric_limits<std::uint64_t>::max();

std::uint64_t read_seed(Settings& settings, std::uint64_t run_seed) {
  settings.fill("seed", std::to_string(run_seed));
  return settings.integer("seed");
}

std::uint64_t step_in(const Settings& settings, const char* key) {
  return settings.has(key) ? settings.integer(key) : 0;
}

}  // namespace

const Parameters& fault_parameters() {
  static const Parameters parameters{
      {"crash_at", Kind::kMoments, "none", "", "",
       "When the executor crashes; a share is of this run's time without crashes"},
      scaled({"restart_time", Kind::kSeconds, "1s", "0s", "1000000s",
              "From a crash until a new executor runs, under every scheme (estimate)"}),
      {"kept_lines", Kind::kShare, "50%", "0%", "100%",
       "The chance that a line which was not yet durable reaches its medium in a crash"},
      {"seed", Kind::kInteger, kAuto, "0", "", "Chooses those lines; auto is the run's seed"},
      {"crash_at_step", Kind::kInteger, kUnset, "1", "",
       "Also crash just before the flush or fence with this number; persist_steps counts them"},
      {"skip_step", Kind::kInteger, kUnset, "1", "",
       "Leave out the flush or fence with this number, to test a protocol"},
  };
  return parameters;
}

Faults::Faults(SimGridScheduler& scheduler, Settings& settings, std::uint64_t run_seed)
    : random(read_seed(settings, run_seed)),
      kept_lines(settings.real("kept_lines")),
      scheduler_(scheduler),
      settings_(settings),
      restart_time_(settings.real("restart_time")),
      crash_step_(step_in(settings, "crash_at_step")),
      skipped_step_(step_in(settings, "skip_step")) {}

bool Faults::has_shares() const {
  return std::ranges::any_of(parse_moments(settings_.text("crash_at")), &Moment::is_share);
}

void Faults::schedule(Seconds uncrashed_time) {
  for (const Moment& moment : parse_moments(settings_.text("crash_at"))) {
    crash_times_.push_back(moment.value * (moment.is_share ? uncrashed_time : 1));
  }
  std::ranges::sort(crash_times_);
}

void Faults::start_clock() {
  origin_ = furthest_at_ = scheduler_.now();
  await_next_crash();
}

void Faults::await_next_crash() {
  if (crash_times_.empty()) return;
  scheduler_.spawn(0, [this] {
    scheduler_.sleep(std::max(0.0, origin_.value_or(0) + crash_times_.front() - scheduler_.now()));
    if (furthest_ == kEnd || down_) return;
    crash_times_.pop_front();
    crash();
  });
}

bool Faults::survives(const std::function<void()>& program) {
  supervisor_ = scheduler_.current();
  down_ = false;
  bool finished = false;
  if (crashes_ > 0) await_next_crash();
  scheduler_.spawn(0, [&] {
    if (crashes_ > 0) scheduler_.sleep(restart_time_);
    program();
    finished = true;
    scheduler_.unpark(supervisor_);
  });
  while (!finished && !down_) scheduler_.park();
  if (!finished) scheduler_.kill_others();
  return finished;
}

void Faults::crash() {
  down_ = true;
  behind_ = true;
  ++crashes_;
  scheduler_.unpark(supervisor_);
}

bool Faults::allows_step() {
  if (!down_ && ++steps_ == crash_step_) crash();
  stop_if_down();
  return steps_ != skipped_step_;
}

void Faults::stop_if_down() {
  while (down_) scheduler_.park();
}

void Faults::note_end() {
  stop_if_down();
  note_progress(kEnd);
}

void Faults::note_progress(std::uint64_t position) {
  if (down_ || position < furthest_ || (position == furthest_ && !behind_)) return;
  // What was done between the furthest position and the crash is taken to need as long again as it first did.
  if (behind_) recovery_ += scheduler_.now() - furthest_at_;
  behind_ = false;
  furthest_ = position;
  furthest_at_ = scheduler_.now();
}

void Faults::report(RunResult& result) const {
  result.figures["crash_count"] = crashes_;
  if (crashes_ > 0) result.figures["recovery_s"] = recovery_;
  if (result.status != Status::kOk) return;
  if (!crash_times_.empty()) {
    result.notes.push_back(fmt::format("the crash at {} never fired: the run ended at {}",
                                       readable_seconds(crash_times_.front()),
                                       readable_seconds(furthest_at_ - origin_.value_or(0))));
  }
  for (const char* key : {"crash_at_step", "skip_step"}) {
    if (step_in(settings_, key) <= steps_) continue;
    result.notes.push_back(fmt::format("faults.{} never fired: the run had {} flushes and fences", key, steps_));
  }
}

}  // namespace farheap
