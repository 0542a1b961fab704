#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace farheap::dataflow {

/// One line of a table, split at tabs if it has any, or else at semicolons, commas or spaces.
struct Cells {
  /// Empty cells at the end are dropped. Throws an InputError for a quote that is not closed.
  void split(std::string_view line);
  /// The same at one separator alone.
  void split(std::string_view line, char at);

  /// Also a whole real below 2^53, such as NumPy's `2.0e+00`.
  std::optional<std::int64_t> whole(std::size_t column) const;
  /// A finite number. Between semicolons it may have a decimal comma.
  std::optional<double> real(std::size_t column) const;
  std::string text(std::size_t column) const;
  /// Also one that is too long for 64 bits.
  bool is_integer(std::size_t column) const;
  std::size_t size() const { return parts.size(); }
  /// Whether the line has so many columns, with or without empty ones at its end.
  bool fits(std::size_t columns) const { return size() <= columns && columns <= written; }

  /// Without their quotes, and the spaces around them.
  std::vector<std::string_view> parts;
  /// The number of cells, with the empty ones at the end.
  std::size_t written = 0;
  char separator = ' ';
};

std::optional<double> real_in(std::string_view text);
/// Whether this is a Python dictionary, with which NetworkX ends an edge. It is one cell, whatever it holds.
bool is_dictionary(std::string_view text);

}  // namespace farheap::dataflow
