#include "report/utilisation.h"

#include <algorithm>

namespace farheap {

void Utilisation::add_pause(Seconds start, Seconds duration) {
  // A log's rounded times can make pauses overlap.
  if (!pauses_.empty()) start = std::max(start, pauses_.back().end);
  pauses_.push_back({start, start + duration, paused_until(start)});
}

Seconds Utilisation::paused_until(Seconds time) const {
  const auto next = std::ranges::upper_bound(pauses_, time, {}, &Pause::start);
  if (next == pauses_.begin()) return 0;
  const Pause& last = *std::prev(next);
  return last.paused_before + std::min(time, last.end) - last.start;
}

double Utilisation::minimum(Seconds window, Seconds begin, Seconds end) const {
  // A worst window can be slid until it starts with a pause or meets the end of the run.
  Seconds worst = 0;
  for (const Pause& pause : pauses_) {
    const Seconds start = std::max(begin, std::min(pause.start, end - window));
    worst = std::max(worst, paused_until(start + window) - paused_until(start));
  }
  return std::max(0.0, 1 - worst / window);
}

}  // namespace farheap
