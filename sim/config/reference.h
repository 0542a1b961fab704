#pragma once

#include <string>
#include <vector>

namespace farheap {

/// What `farheap list` can list.
std::vector<std::string> list_topics();
/// A line for each entry, with its name first. An unknown topic is an InputError.
std::string list_text(const std::string& topic);
/// The page docs/keys.md.
std::string keys_markdown();

}  // namespace farheap
