#pragma once

#include <string>
#include <vector>

#include "base/records.h"
#include "base/tree.h"

namespace farheap {

/// The most points that an experiment may have.
inline constexpr std::size_t kMostPoints = 10000;

/// A swept key and its values, each of which is a member of a map with that key.
struct Axis {
  std::string key;  ///< Dotted, in lower case.
  /// Only the first, if there are more than `kMostPoints`.
  std::vector<Tree> values;
  double count = 0;
};

/// The axes of an experiment's `sweep`, with ranges spelled out.
std::vector<Axis> parse_axes(const Tree& sweep);

/// A swept value as summary.csv holds it: a quantity without its unit, and anything else as text.
Cell swept_cell(const Tree& value);

}  // namespace farheap
