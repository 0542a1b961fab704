#include "heap/collectors/g1/forecast.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace farheap::g1 {
namespace {

// HotSpot's first guesses for 1 to 8 or more workers (recalled). They are far too slow, so eden starts small.
constexpr std::array<Seconds, 8> kFirstTimePerByte{60e-9, 30e-9, 30e-9, 15e-9, 15e-9, 10e-9, 10e-9, 9e-9};
constexpr std::array<Seconds, 8> kFirstTimePerCard{10e-6, 5e-6, 5e-6, 3e-6, 3e-6, 2e-6, 2e-6, 1.5e-6};
constexpr Seconds kFirstOtherTime = 5e-3;
constexpr std::size_t kLeastCardsSampled = 10;

}  // namespace

void Forecast::add(double sample) {
  constexpr double kWeight = 0.3;
  if (samples_++ == 0) {
    mean_ = sample;
    return;
  }
  mean_ += kWeight * (sample - mean_);
  variance_ += kWeight * ((sample - mean_) * (sample - mean_) - variance_);
}

double Forecast::value() const { return mean_ + 0.5 * std::max(std::sqrt(variance_), mean_ * (5 - samples_) / 2); }

void SurvivalRates::learn(const RegionList& regions, const std::vector<Bytes>& survived) {
  if (regions.empty()) return;
  by_age_.resize(std::max(by_age_.size(), regions.size()));
  sums_.clear();
  for (std::size_t age = 0; age < by_age_.size(); ++age) {
    // Ages that this pause did not reach follow its oldest region.
    const Region& region = *regions[regions.size() - 1 - std::min(age, regions.size() - 1)];
    by_age_[age].add(real(survived[region.index]) / real(region.space.capacity()));
    sums_.push_back((age == 0 ? 0 : sums_.back()) + at(age));
  }
}

double SurvivalRates::at(std::size_t age) const {
  return std::min(1.0, by_age_[std::min(age, by_age_.size() - 1)].value());
}

double SurvivalRates::up_to(std::size_t age) const {
  const std::size_t known = std::min(age, sums_.size() - 1);
  return sums_[known] + real(age - known) * at(known);
}

PauseForecast::PauseForecast(const Regions& regions, int workers, double scale)
    : regions_(regions),
      time_per_byte_(kFirstTimePerByte.at(std::min(workers, 8) - 1)),
      time_per_card_(kFirstTimePerCard.at(std::min(workers, 8) - 1)),
      other_time_(kFirstOtherTime / scale) {}

void PauseForecast::learn(const RegionList& eden, const RegionList& survivors, const EvacuationResult& result,
                          bool mixed, Seconds pause) {
  // A failure says little about the next pause.
  if (!result.failed.empty()) return;
  eden_.learn(eden, result.survived);
  survivors_.learn(survivors, result.survived);
  const Bytes copied = result.copied_to_survivors + result.copied_to_old;
  if (copied > 0) time_per_byte_.add(result.copy_time / real(copied));
  if (result.cards > kLeastCardsSampled) time_per_card_.add(result.card_time / real(result.cards));
  if (!mixed) young_cards_.add(real(result.cards));
  other_time_.add(pause - result.copy_time - result.card_time);
}

double PauseForecast::bytes_from_eden(std::size_t regions) const {
  return eden_.up_to(regions) * real(regions_.region_bytes());
}

double PauseForecast::bytes_from_survivors() const {
  double bytes = 0;
  std::size_t age = regions_.survivors().size();
  for (const Region* region : regions_.survivors()) bytes += real(region->live_bytes()) * survivors_.at(--age);
  return bytes;
}

Seconds PauseForecast::young_pause(std::size_t eden_regions) const {
  return other_time_.value() + young_cards_.value() * time_per_card_.value() +
         (bytes_from_eden(eden_regions) + bytes_from_survivors()) * time_per_byte_.value();
}

Seconds PauseForecast::old_region(const Region& region, std::size_t cards) const {
  return real(region.live_bytes()) * time_per_byte_.value() + real(cards) * time_per_card_.value();
}

}  // namespace farheap::g1
