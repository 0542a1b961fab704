#include "report/plots/chart.h"

#include <algorithm>
#include <cmath>

namespace farheap {

Chart::Series& Chart::series_named(const std::string& wanted) {
  const auto found = std::ranges::find(series, wanted, &Series::name);
  return found != series.end() ? *found : series.emplace_back(Series{wanted});
}

void Chart::add(const std::string& category, const std::string& series_name, double value) {
  const std::size_t index = std::ranges::find(categories, category) - categories.begin();
  if (index == categories.size()) categories.push_back(category);
  Series& target = series_named(series_name);
  for (Series& each : series) {
    while (each.points.size() < categories.size()) each.points.push_back({static_cast<double>(each.points.size())});
  }
  double& sum = target.points[index].y;
  sum = std::isnan(sum) ? value : sum + value;
}

bool Chart::has_values() const {
  return std::ranges::any_of(series, [](const Series& each) {
    return std::ranges::any_of(each.points, [](const Point& point) { return !std::isnan(point.y); });
  });
}

}  // namespace farheap
