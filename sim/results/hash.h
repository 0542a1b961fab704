#pragma once

#include <string>
#include <string_view>

namespace farheap {

/// XXH3's 128 bits as hex digits, as `xxh128sum` prints them.
std::string hash_text(std::string_view text);
std::string hash_file(const std::string& path);

}  // namespace farheap
