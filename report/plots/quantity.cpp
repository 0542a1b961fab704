#include "report/plots/quantity.h"

#include <fmt/core.h>

#include <cmath>

#include "report/csv.h"

namespace farheap {

Quantity quantity_of(const std::string& column, const KeyQuantities& keys) {
  if (const auto key = keys.find(column); key != keys.end()) return key->second;
  if (column.ends_with("_s")) return Quantity::kSeconds;
  if (column.ends_with("_bytes")) return Quantity::kBytes;
  if (column.ends_with("_bandwidth") || column.ends_with("_rate")) return Quantity::kBandwidth;
  if (column.ends_with("_percent")) return Quantity::kPercent;
  if (column.ends_with("_j")) return Quantity::kJoules;
  return column == "speedup" || column == "slowdown" || column == "energy_ratio" ? Quantity::kRatio : Quantity::kPlain;
}

DisplayUnit display_unit(Quantity quantity, double largest) {
  static const std::map<Quantity, std::vector<DisplayUnit>> ladders = {
      {Quantity::kPlain, {{"", 1}}},
      {Quantity::kSeconds, {{"ns", 1e-9}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}}},
      {Quantity::kBytes, {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}}},
      {Quantity::kBandwidth, {{"MB/s", 1e6}, {"GB/s", 1e9}}},
      {Quantity::kFrequency, {{"MHz", 1e6}, {"GHz", 1e9}}},
      {Quantity::kShare, {{"%", 0.01}}},
      {Quantity::kPercent, {{"%", 1}}},
      {Quantity::kRatio, {{"×", 1}}},
      {Quantity::kJoules, {{"mJ", 1e-3}, {"J", 1}, {"kJ", 1e3}}}};
  const std::vector<DisplayUnit>& ladder = ladders.at(quantity);
  DisplayUnit chosen = ladder.front();
  for (const DisplayUnit& unit : ladder) {
    if (unit.size <= largest) chosen = unit;
  }
  return chosen;
}

std::string readable_value(const Cell& cell, Quantity quantity) {
  const auto number = number_in(cell);
  if (!number || *number == 0 || (quantity == Quantity::kPlain && !std::holds_alternative<double>(cell))) {
    return cell_text(cell);
  }
  const DisplayUnit unit = display_unit(quantity, std::abs(*number));
  const double value = *number / unit.size;
  const bool spaced = !unit.name.empty() && unit.name != "%" && unit.name != "×";
  return (std::abs(value) < 1000 ? fmt::format("{:.4g}", value) : fmt::format("{:.0f}", value)) + (spaced ? " " : "") +
         unit.name;
}

}  // namespace farheap
