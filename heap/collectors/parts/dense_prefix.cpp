#include "heap/collectors/parts/dense_prefix.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace farheap {
namespace {

/// The share of the space that may stay dead: a bell curve over how full of live objects it is, and 1% when full.
double dead_share_limit(double density) {
  const auto bell = [](double x) {
    constexpr double kMean = 0.5;
    constexpr double kDeviation = 0.8;
    const double z = (x - kMean) / kDeviation;
    return std::exp(-z * z / 2) / (kDeviation * std::sqrt(2 * std::numbers::pi));
  };
  return bell(density) - bell(1) + 0.01;
}

}  // namespace

std::size_t choose_dense_prefix(const std::vector<Bytes>& live_by_region, Bytes region_bytes, Bytes used,
                                Bytes capacity) {
  constexpr double kCostOfMoving = 1.25;  // Against only updating an object's references.
  const double live = std::accumulate(live_by_region.begin(), live_by_region.end(), 0.0);
  const double dead = static_cast<double>(used) - live;
  const double dead_limit = static_cast<double>(capacity) * dead_share_limit(live / static_cast<double>(capacity));
  std::size_t best = 0;
  double best_yield = 0;
  double live_below = 0;
  for (std::size_t regions = 0; regions < live_by_region.size(); ++regions) {
    const double dead_below = std::max(0.0, static_cast<double>(regions * region_bytes) - live_below);
    if (dead_below > dead_limit) break;
    const double yield = (dead - dead_below) / (1 + live_below + kCostOfMoving * (live - live_below));
    if (yield > best_yield) {
      best = regions;
      best_yield = yield;
    }
    live_below += static_cast<double>(live_by_region[regions]);
  }
  return best;
}

}  // namespace farheap
