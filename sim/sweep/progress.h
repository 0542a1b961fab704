#pragma once

#include <string>

#include "sim/host.h"

namespace farheap {

/// `[#####     ] 5/10 runs, about 1:40 left`, supposing that the rest go at the pace of those done.
std::string progress_line(std::size_t done, std::size_t total, Seconds at_last_end, Seconds now);

/// Shows progress on standard error: one line that is redrawn on a terminal, and a line for each tenth elsewhere.
class Progress {
 public:
  explicit Progress(std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance();
  void draw() const;

 private:
  std::size_t total_;
  std::size_t done_ = 0;
  bool on_terminal_;
  Stopwatch stopwatch_;
  Seconds at_last_end_ = 0;
};

}  // namespace farheap
