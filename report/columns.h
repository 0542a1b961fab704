#pragma once

#include <string>
#include <vector>

namespace farheap {

/// The one declaration of a column of summary.csv. Its place in the file and the reference page come from it.
struct Column {
  std::string name;
  std::string help;
};

/// Begins the name of a column that each tier has.
inline constexpr std::string_view kAnyTierPrefix = "TIER";

const std::vector<Column>& summary_columns();

}  // namespace farheap
