#pragma once

#include <limits>
#include <string>
#include <vector>

#include "report/plots/quantity.h"

namespace farheap {

/// What to draw, apart from how.
struct Chart {
  enum class Style { kLines, kCurves, kPoints, kBars, kStacked, kHeatMap };
  static constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

  struct Axis {
    std::string label;
    Quantity quantity = Quantity::kPlain;
    bool logarithmic = false;
  };
  struct Point {
    double x = 0;  ///< An index into `categories`, if there are any.
    double y = kMissing;
    double margin = 0;  ///< Half the width of the confidence interval.
  };
  /// With categories, it has a point for each. In a heat map it is a row.
  struct Series {
    std::string name;
    std::vector<Point> points;
  };

  /// The series of this name, which is added if it is new.
  Series& series_named(const std::string& wanted);
  /// Adds to a series' value in a category. Either may be new.
  void add(const std::string& category, const std::string& series_name, double value);
  bool has_values() const;

  std::string name;  ///< The stem of its files.
  std::string title;
  std::string caption;
  Style style = Style::kLines;
  Axis x;
  Axis y;
  std::string series_label;
  std::vector<std::string> categories;
  std::vector<Series> series;
};

}  // namespace farheap
