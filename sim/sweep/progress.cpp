#include "sim/sweep/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace farheap {
namespace {

constexpr const char* kClearLine = "\r\033[K";

std::string clock_time(Seconds time) {
  const long seconds = std::lround(std::ceil(time));
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace

std::string progress_line(std::size_t done, std::size_t total, Seconds at_last_end, Seconds now) {
  constexpr std::size_t kWidth = 30;
  const std::string bar =
      fmt::format("[{:<{}}] {}/{} runs", std::string(kWidth * done / total, '#'), kWidth, done, total);
  if (done == 0 || done == total) return fmt::format("{} in {}", bar, clock_time(now));
  const Seconds end = at_last_end * static_cast<double>(total) / static_cast<double>(done);
  return fmt::format("{}, about {} left", bar, clock_time(std::max(1.0, end - now)));
}

Progress::Progress(std::size_t total) : total_(total), on_terminal_(isatty(STDERR_FILENO) == 1) { draw(); }

Progress::~Progress() {
  if (on_terminal_) std::cerr << kClearLine;
}

void Progress::advance() {
  at_last_end_ = stopwatch_.elapsed();
  ++done_;
  if (on_terminal_ || done_ * 10 / total_ == (done_ - 1) * 10 / total_) return;
  std::cerr << progress_line(done_, total_, at_last_end_, at_last_end_) << '\n';
}

void Progress::draw() const {
  if (!on_terminal_ || total_ == 0) return;
  std::cerr << kClearLine << progress_line(done_, total_, at_last_end_, stopwatch_.elapsed());
}

}  // namespace farheap
