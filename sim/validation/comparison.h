#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/records.h"
#include "base/tree.h"

namespace farheap {

/// One figure that somebody measured or published, and the run that should give it.
struct Comparison {
  std::string series;
  std::string source;
  /// Whether a default of the model was derived from this series.
  bool fitted = false;
  /// On a curve: the key that varies, and its value here.
  std::string x_key;
  std::string x;
  std::string column;

  /// Layers of a config, later over earlier.
  std::vector<Tree> config;
  /// If there is one, the figure is the column divided by what it is with this on top.
  std::optional<Tree> against;
  double divisor = 1;

  /// A number, a range, or else text that must be equal.
  std::optional<double> low;
  double high = 0;
  std::string text;
  /// The spread of repeated measurements, where they were made here.
  std::optional<std::pair<double, double>> spread;

  Cell simulated;

  /// Relative to the nearest end of the range, with its sign. A failed run or a wrong text is infinitely far off.
  double error() const;
};

struct Tolerance {
  double share = 0;
  double slack = 0;  ///< A difference that is always allowed.
};

/// Comparisons that share a band. One without a band only reports.
struct Group {
  std::string name;
  std::string title;
  std::vector<Comparison> comparisons;
  /// By column, for every figure.
  std::map<std::string, Tolerance> each;
  /// For the mean error of all figures, and for that of the unfitted ones alone.
  std::optional<double> mean;
  /// For the median error of the unfitted figures.
  std::optional<double> median;
  /// Further reasons to fail.
  std::vector<std::string> objections;

  bool has_band() const { return !each.empty() || mean || median; }
  bool is_outside(const Comparison& comparison) const;
  /// Nothing if there is no such figure.
  std::optional<double> mean_error(bool unfitted_only) const;
  std::optional<double> median_unfitted_error() const;
  /// Every way in which the group leaves its band.
  std::vector<std::string> failures() const;
};

}  // namespace farheap
