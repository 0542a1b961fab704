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

  std::optional<std::int64_t> whole(std::size_t column) const;
  /// A finite number. Between semicolons it may have a decimal comma.
  std::optional<double> real(std::size_t column) const;
  std::string text(std::size_t column) const;
  /// Also one that is too long for 64 bits.
  bool is_integer(std::size_t column) const;
  std::size_t size() const { return parts.size(); }

  /// Without their quotes, and the spaces around them.
  std::vector<std::string_view> parts;
  char separator = ' ';
};

std::optional<double> real_in(std::string_view text);

}  // namespace farheap::dataflow
