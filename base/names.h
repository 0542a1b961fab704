#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace farheap {

/// Names match in any letter case.
bool same_name(std::string_view a, std::string_view b);
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// The name that `written` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest_name(std::string_view written, const std::vector<std::string>& names);
/// The end of a message about an unknown name: "did you mean 'size'?", or the valid names if none is close.
std::string suggest_name(std::string_view written, const std::vector<std::string>& names);

/// The `name` member of each item.
template <typename Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

}  // namespace farheap
