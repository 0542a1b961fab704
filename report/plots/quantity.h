#pragma once

#include <map>
#include <string>

#include "base/records.h"

namespace farheap {

/// What a column's numbers measure.
enum class Quantity { kPlain, kSeconds, kBytes, kBandwidth, kFrequency, kShare, kPercent, kRatio, kJoules };

/// The quantities of swept keys, which their names do not tell.
using KeyQuantities = std::map<std::string, Quantity>;

Quantity quantity_of(const std::string& column, const KeyQuantities& keys);

struct DisplayUnit {
  std::string name;
  double size = 1;  ///< In the unit of the CSV files.
};

/// The unit in which numbers up to `largest` are easy to read.
DisplayUnit display_unit(Quantity quantity, double largest);
/// Rounded, with its unit: `150 ns`, `25%`.
std::string readable_value(const Cell& cell, Quantity quantity);

}  // namespace farheap
