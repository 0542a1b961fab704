#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "base/errors.h"
#include "base/names.h"

namespace farheap {
namespace {

constexpr std::string_view kPrefixes = "kmgtp";
constexpr std::array kByteUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
/// Every whole number up to this one is exact in a double.
constexpr double kLargestExact = 0x1p53;

[[noreturn]] void refuse(std::string_view text, std::string_view cause) {
  throw InputError(fmt::format("'{}' {}", text, cause));
}

/// A decimal number and the unit written after it.
class Quantity {
 public:
  /// `expected` completes "is not ...".
  Quantity(std::string_view text, std::string_view expected) : text_(text), expected_(expected) {
    std::string_view rest = trimmed(text);
    if (rest.starts_with('+') && !rest.starts_with("+-")) rest.remove_prefix(1);
    const std::size_t length = std::min(rest.find_first_not_of("-0123456789._"), rest.size());
    digits_ = rest.substr(0, length);
    std::erase(digits_, '_');
    rest.remove_prefix(length);
    if (rest.starts_with('e') || rest.starts_with('E')) {
      const char* start = rest.data() + (rest.substr(1).starts_with('+') ? 2 : 1);
      const auto [end, error] = std::from_chars(start, rest.data() + rest.size(), exponent_);
      if (error == std::errc()) rest.remove_prefix(end - rest.data());
    }
    unit_ = trimmed(rest);
    value();
  }

  /// The number times a power of ten, rounded once, so that `0.3us` and `300ns` are the same double.
  double value(int power_of_ten = 0) const {
    const std::string number = fmt::format("{}e{}", digits_, std::int64_t{exponent_} + power_of_ten);
    double result = 0;
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), result);
    if (error == std::errc::result_out_of_range) refuse(text_, "is too large or too small");
    if (error != std::errc() || end != number.data() + number.size()) reject();
    return result == 0 ? 0 : result;
  }

  double magnitude(int power_of_ten = 0) const {
    if (value() < 0) refuse(text_, "is negative");
    return value(power_of_ten);
  }

  /// The exact value, if the number is written as plain digits.
  std::optional<std::uint64_t> plain_digits() const {
    std::uint64_t result = 0;
    const auto [end, error] = std::from_chars(digits_.data(), digits_.data() + digits_.size(), result);
    if (exponent_ != 0 || error != std::errc() || end != digits_.data() + digits_.size()) return std::nullopt;
    return result;
  }

  /// Zero alone needs no unit.
  bool is_bare_zero() const {
    if (!unit_.empty()) return false;
    if (value() != 0) refuse(text_, fmt::format("has no unit; write {}", expected_));
    return true;
  }

  std::string_view unit() const { return unit_; }
  [[noreturn]] void reject() const { refuse(text_, fmt::format("is not {}", expected_)); }

 private:
  std::string_view text_;
  std::string_view expected_;
  std::string digits_;
  int exponent_ = 0;
  std::string_view unit_;
};

/// Takes `k`, `M`, `G`... off the front of a unit, and gives 1, 2, 3...; or 0 if there is none.
int take_prefix(std::string_view& unit) {
  const std::size_t index = unit.empty() ? std::string_view::npos : kPrefixes.find(lower_case(unit.substr(0, 1)));
  if (index == std::string_view::npos) return 0;
  unit.remove_prefix(1);
  return static_cast<int>(index) + 1;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return same_name(text, name); });
}

}  // namespace

std::uint64_t parse_integer(std::string_view text) {
  if (const std::string_view hex = trimmed(text); same_name(hex.substr(0, 2), "0x")) {
    std::uint64_t result = 0;
    const auto [end, error] = std::from_chars(hex.data() + 2, hex.data() + hex.size(), result, 16);
    if (error == std::errc() && end == hex.data() + hex.size()) return result;
  }
  const Quantity quantity(text, "a whole number");
  const double value = quantity.magnitude();
  if (!quantity.unit().empty() || value != std::floor(value)) quantity.reject();
  if (const auto exact = quantity.plain_digits()) return *exact;
  if (value > kLargestExact) refuse(text, "is too large");
  return static_cast<std::uint64_t>(value);
}

double parse_real(std::string_view text) {
  const Quantity quantity(text, "a number");
  if (!quantity.unit().empty()) quantity.reject();
  return quantity.value();
}

bool parse_boolean(std::string_view text) {
  if (is_one_of(trimmed(text), {"true", "yes", "on"})) return true;
  if (is_one_of(trimmed(text), {"false", "no", "off"})) return false;
  refuse(text, "is neither true nor false");
}

Bytes parse_bytes(std::string_view text) {
  const Quantity quantity(text, "a size, such as 512MiB or 2g");
  std::string_view unit = quantity.unit();
  const int prefix = take_prefix(unit);
  if (!is_one_of(unit, {"", "b", "byte", "bytes"}) && !(prefix > 0 && is_one_of(unit, {"i", "ib"}))) quantity.reject();
  const double bytes = std::ldexp(quantity.magnitude(), 10 * prefix);
  if (bytes > kLargestExact) refuse(text, "is too large");
  if (prefix == 0 && bytes != std::floor(bytes)) quantity.reject();
  return static_cast<Bytes>(std::round(bytes));
}

Seconds parse_seconds(std::string_view text) {
  const Quantity quantity(text, "a time in ns, us, ms or s");
  if (quantity.is_bare_zero()) return 0;
  const std::string_view unit = quantity.unit();
  if (is_one_of(unit, {"ps"})) return quantity.magnitude(-12);
  if (is_one_of(unit, {"ns"})) return quantity.magnitude(-9);
  if (is_one_of(unit, {"us", "\u00b5s", "\u03bcs"})) return quantity.magnitude(-6);
  if (is_one_of(unit, {"ms"})) return quantity.magnitude(-3);
  if (is_one_of(unit, {"s", "sec"})) return quantity.magnitude();
  quantity.reject();
}

double parse_bandwidth(std::string_view text) {
  const Quantity quantity(text, "a rate, such as 20GB/s or 100Gbit/s");
  if (quantity.is_bare_zero()) return 0;
  std::string_view unit = quantity.unit();
  const bool lower_case_only = lower_case(unit) == unit;
  const int prefix = take_prefix(unit);
  const bool binary = prefix > 0 && same_name(unit.substr(0, 1), "i");
  if (binary) unit.remove_prefix(1);
  if ((unit == "b/s" && lower_case_only && !binary) || unit == "BPS") {
    refuse(text, "could be bits or bytes; write it like 20GB/s or 100Gbit/s");
  }
  const bool bits = unit == "bps" || (unit == "b/s" && !lower_case_only) || is_one_of(unit, {"bit/s", "bits/s"});
  if (!bits && !is_one_of(unit, {"B/s", "Bps"})) quantity.reject();
  const double rate = binary ? std::ldexp(quantity.magnitude(), 10 * prefix) : quantity.magnitude(3 * prefix);
  if (!std::isfinite(rate)) refuse(text, "is too large");
  return bits ? rate / 8 : rate;
}

double parse_frequency(std::string_view text) {
  const Quantity quantity(text, "a frequency, such as 2.6GHz");
  if (quantity.is_bare_zero()) return 0;
  std::string_view unit = quantity.unit();
  const int prefix = take_prefix(unit);
  if (!same_name(unit, "Hz")) quantity.reject();
  return quantity.magnitude(3 * prefix);
}

double parse_share(std::string_view text) {
  const Quantity quantity(text, "a share, such as 25%");
  if (quantity.is_bare_zero()) return 0;
  if (quantity.unit() != "%") quantity.reject();
  return quantity.magnitude(-2);
}

std::string exact_bytes(Bytes bytes) {
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % kKiB == 0 && unit + 1 < kByteUnits.size(); ++unit) bytes /= kKiB;
  return fmt::format("{}{}", bytes, kByteUnits[unit]);
}

std::string readable_bytes(Bytes bytes) {
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= kKiB && unit + 1 < kByteUnits.size(); ++unit) value /= kKiB;
  return fmt::format("{:.{}g} {}", value, value < 999 ? 3 : 4, kByteUnits[unit]);
}

std::string readable_seconds(Seconds seconds) {
  constexpr std::array kUnits = {"s", "ms", "us", "ns"};
  std::size_t unit = 0;
  for (; seconds != 0 && std::abs(seconds) < 0.9995 && unit + 1 < kUnits.size(); ++unit) seconds *= 1000;
  if (std::abs(seconds) >= 999) return fmt::format("{:.0f} {}", seconds, kUnits[unit]);
  return fmt::format("{:.3g} {}", seconds, kUnits[unit]);
}

}  // namespace farheap
