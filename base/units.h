#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace farheap {

using Bytes = std::uint64_t;
using Seconds = double;

inline constexpr Bytes kKiB = 1024;
inline constexpr Bytes kMiB = 1024 * kKiB;
inline constexpr Bytes kGiB = 1024 * kMiB;

constexpr Bytes align_down(Bytes value, Bytes unit) { return value / unit * unit; }
constexpr Bytes align_up(Bytes value, Bytes unit) { return align_down(value + unit - 1, unit); }

// Each parser throws an InputError that names the text and the cause; the caller adds the place.
std::uint64_t parse_integer(std::string_view text);
double parse_real(std::string_view text);
bool parse_boolean(std::string_view text);
/// Binary however it is spelled: `512m`, `512MB` and `512MiB` are the same.
Bytes parse_bytes(std::string_view text);
Seconds parse_seconds(std::string_view text);
/// Bytes a second. Decimal unless spelled like `GiB/s`.
double parse_bandwidth(std::string_view text);
/// Hertz.
double parse_frequency(std::string_view text);
/// `25%` is 0.25.
double parse_share(std::string_view text);

/// Text that `parse_bytes` reads back exactly, in the largest unit that divides the size.
std::string exact_bytes(Bytes bytes);
/// Rounded, for people: `1.5 GiB`, `12.3 ms`.
std::string readable_bytes(Bytes bytes);
std::string readable_seconds(Seconds seconds);

}  // namespace farheap
