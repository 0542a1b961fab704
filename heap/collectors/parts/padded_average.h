#pragma once

#include <algorithm>
#include <cmath>

namespace farheap {

/// HotSpot's forecast of the next promotion: a decaying mean plus three deviations. Early samples weigh more.
class PaddedAverage {
 public:
  void add(double sample) {
    const int percent = std::max(10, 100 / ++samples_);
    const double weight = percent / 100.0;
    mean_ += weight * (sample - mean_);
    if (sample != 0) deviation_ += weight * (std::abs(sample - mean_) - deviation_);
  }

  double padded() const { return mean_ + 3 * deviation_; }

 private:
  int samples_ = 0;
  double mean_ = 0;
  double deviation_ = 0;
};

}  // namespace farheap
