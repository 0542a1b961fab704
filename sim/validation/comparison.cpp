#include "sim/validation/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace farheap {
namespace {

std::vector<double> errors_of(const Group& group, bool unfitted_only) {
  std::vector<double> errors;
  for (const Comparison& comparison : group.comparisons) {
    if (!unfitted_only || !comparison.fitted) errors.push_back(std::abs(comparison.error()));
  }
  return errors;
}

}  // namespace

double Comparison::error() const {
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  if (!low) return simulated == Cell(text) ? 0 : kWrong;
  const std::optional<double> value = number_in(simulated);
  if (!value) return kWrong;
  const double nearest = std::clamp(*value, *low, high);
  return *value == nearest ? 0 : *value / nearest - 1;
}

bool Group::is_outside(const Comparison& comparison) const {
  const auto tolerance = each.find(comparison.column);
  if (tolerance == each.end() || std::abs(comparison.error()) <= tolerance->second.share) return false;
  const std::optional<double> value = number_in(comparison.simulated);
  return !value || !comparison.low ||
         std::abs(*value - std::clamp(*value, *comparison.low, comparison.high)) > tolerance->second.slack;
}

std::optional<double> Group::mean_error(bool unfitted_only) const {
  const std::vector<double> errors = errors_of(*this, unfitted_only);
  if (errors.empty()) return std::nullopt;
  return std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(errors.size());
}

std::optional<double> Group::median_unfitted_error() const {
  std::vector<double> errors = errors_of(*this, true);
  if (errors.empty()) return std::nullopt;
  std::sort(errors.begin(), errors.end());
  return (errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2;
}

std::vector<std::string> Group::failures() const {
  std::vector<std::string> found = objections;
  const auto check = [&](const char* what, std::optional<double> error, std::optional<double> band) {
    if (!error || !band || *error < *band) return;
    found.push_back(fmt::format("the {} is {:.1f}%, and the band {:.0f}%", what, *error * 100, *band * 100));
  };
  check("mean error", mean_error(false), mean);
  check("mean error of the unfitted figures", mean_error(true), mean);
  check("median error of the unfitted figures", median_unfitted_error(), median);
  for (const Comparison& comparison : comparisons) {
    if (is_outside(comparison))
      found.push_back(fmt::format("{}: {} is out of its band", comparison.series, comparison.column));
  }
  return found;
}

}  // namespace farheap
