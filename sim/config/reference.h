#pragma once

#include <string>
#include <vector>

namespace farheap {

/// What `farheap list` can list.
std::vector<std::string> list_topics();
/// A line for each entry, with its name first. An unknown topic is an InputError.
std::string list_text(const std::string& topic);
/// docs/keys.md or docs/columns.md.
std::string list_markdown(const std::string& topic);

}  // namespace farheap
