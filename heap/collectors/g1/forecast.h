#pragma once

#include <cstddef>
#include <vector>

#include "heap/collectors/g1/evacuation_pause.h"

namespace farheap::g1 {

inline double real(std::size_t count) { return static_cast<double>(count); }

/// HotSpot's G1Predictions: a decaying mean plus half a deviation, and more while there are few samples.
class Forecast {
 public:
  Forecast() = default;
  explicit Forecast(double first) { add(first); }

  void add(double sample);
  double value() const;
  int samples() const { return samples_; }

 private:
  int samples_ = 0;
  double mean_ = 0;
  double variance_ = 0;
};

/// The share of a young region that survives a pause, by how many regions were taken after it.
class SurvivalRates {
 public:
  void learn(const RegionList& regions, const std::vector<Bytes>& survived);
  double at(std::size_t age) const;
  /// Summed over the ages up to and including `age`.
  double up_to(std::size_t age) const;

 private:
  std::vector<Forecast> by_age_{Forecast(0.4)};
  std::vector<double> sums_{by_age_[0].value()};
};

/// What an evacuation pause will copy, and how long it will take.
class PauseForecast {
 public:
  /// HotSpot's first guesses depend on the workers. `scale` shrinks the one that is a time.
  PauseForecast(const Regions& regions, int workers, double scale);

  /// `eden` and `survivors` are those that the pause collected.
  void learn(const RegionList& eden, const RegionList& survivors, const EvacuationResult& result, bool mixed,
             Seconds pause);

  double bytes_from_eden(std::size_t regions) const;
  double bytes_from_survivors() const;
  Seconds young_pause(std::size_t eden_regions) const;
  Seconds old_region(const Region& region, std::size_t cards) const;

 private:
  const Regions& regions_;
  SurvivalRates eden_;
  SurvivalRates survivors_;
  Forecast time_per_byte_;
  Forecast time_per_card_;
  Forecast other_time_;
  Forecast young_cards_{0};
};

}  // namespace farheap::g1
