#include "base/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "base/names.h"

namespace farheap {
namespace {

bool is_share(std::string_view text) { return trimmed(text).ends_with('%'); }

/// True if `text` leaves the key without a value, which only a key with such a default allows.
bool is_open(const Parameter& parameter, std::string_view text) {
  return (parameter.default_value == kAuto || parameter.default_value == kUnset) &&
         same_name(text, parameter.default_value);
}

template <typename Entries>
auto find_entry(Entries& entries, std::string_view key) {
  return std::ranges::find_if(entries, [&](const auto& entry) { return same_name(entry.parameter.name, key); });
}

void check_range(const Parameter& parameter, const std::string& text) {
  const Cell value = parse_value(parameter.kind, text);
  if (parameter.kind == Kind::kBytesOrShare && is_share(text)) {
    const double share = std::get<double>(value);
    if (share > 0 && share <= 1) return;
    throw InputError(fmt::format("'{}' is out of range: a share lies above 0% and up to 100%", text));
  }
  if (!parameter.minimum.empty() && value < parse_value(parameter.kind, parameter.minimum)) {
    const bool is_size = parameter.kind == Kind::kBytes || parameter.kind == Kind::kBytesOrShare;
    const bool bare = is_size && text.find_first_not_of("0123456789") == std::string::npos;
    throw InputError(fmt::format("'{}' is out of range: the least is {}{}", text, parameter.minimum,
                                 bare ? " (a size without a unit is in bytes)" : ""));
  }
  if (!parameter.maximum.empty() && value > parse_value(parameter.kind, parameter.maximum)) {
    throw InputError(fmt::format("'{}' is out of range: the most is {}", text, parameter.maximum));
  }
}

/// The text to keep for a value that passes its parameter's checks.
std::string checked(const Parameter& parameter, const std::string& text) {
  if (is_open(parameter, text)) return parameter.default_value;
  if (text.empty()) throw InputError("has no value");
  if (parameter.kind != Kind::kChoice) {
    check_range(parameter, text);
    return text;
  }
  for (const std::string& choice : parameter.choices) {
    if (same_name(choice, text)) return choice;
  }
  throw InputError(fmt::format("'{}' is not a choice; {}", text, suggest_name(text, parameter.choices)));
}

}  // namespace

std::vector<Moment> parse_moments(const std::string& text) {
  std::vector<Moment> moments;
  if (same_name(text, "none")) return moments;
  for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
    end = text.find(',', begin);
    const std::string_view item = trimmed(std::string_view(text).substr(begin, end - begin));
    moments.push_back({is_share(item) ? parse_share(item) : parse_seconds(item), is_share(item)});
    if (moments.back().value < 0) throw InputError(fmt::format("'{}' is before the start", item));
  }
  return moments;
}

Cell parse_value(Kind kind, const std::string& text) {
  switch (kind) {
    case Kind::kInteger:
      return parse_integer(text);
    case Kind::kReal:
      return parse_real(text);
    case Kind::kBoolean:
      return std::string(parse_boolean(text) ? "true" : "false");
    case Kind::kBytes:
      return parse_bytes(text);
    case Kind::kSeconds:
      return parse_seconds(text);
    case Kind::kBandwidth:
      return parse_bandwidth(text);
    case Kind::kFrequency:
      return parse_frequency(text);
    case Kind::kShare:
      return parse_share(text);
    case Kind::kBytesOrShare:
      return is_share(text) ? Cell(parse_share(text)) : Cell(parse_bytes(text));
    case Kind::kMoments: {
      const std::vector<Moment> moments = parse_moments(text);
      if (moments.empty()) return {};
      return moments.size() == 1 ? Cell(moments.front().value) : Cell(text);
    }
    default:
      return text;
  }
}

Settings::Settings(std::string path, const Parameters& parameters,
                   const std::vector<std::pair<std::string, std::string>>& values)
    : path_(std::move(path)) {
  for (const Parameter& parameter : parameters) entries_.push_back({parameter, parameter.default_value, {}});
  for (const auto& [key, value] : values) set(key, value);
}

void Settings::set(std::string_view key, const std::string& text, const Location& place, Tree tree) {
  const auto found = find_entry(entries_, key);
  if (found == entries_.end()) {
    std::vector<std::string> keys;
    keys.reserve(entries_.size());
    for (const Entry& known : entries_) keys.push_back(known.parameter.name);
    throw InputError(place, fmt::format("{}: unknown key; {}", full_key(key), suggest_name(key, keys)));
  }
  try {
    found->text = checked(found->parameter, text);
  } catch (const InputError& error) {
    throw InputError(place, fmt::format("{}: {}", full_key(found->parameter.name), error.what()));
  }
  found->where = place;
  found->tree = std::move(tree);
}

void Settings::fill(std::string_view key, const std::string& text) {
  const Entry& open = entry(key);
  if (open.text != kAuto) return;
  try {
    find_entry(entries_, key)->text = checked(open.parameter, text);
  } catch (const InputError& error) {
    throw infeasible(key, fmt::format("follows from the other settings, but {}", error.what()));
  }
}

bool Settings::has(std::string_view key) const { return !is_open(entry(key).parameter, text(key)); }

std::uint64_t Settings::integer(std::string_view key) const {
  const Cell value = scaled_cell(key);
  if (const auto* whole = std::get_if<std::uint64_t>(&value)) return *whole;
  throw std::logic_error(fmt::format("{} holds '{}', which is no whole number", full_key(key), text(key)));
}

double Settings::real(std::string_view key) const {
  if (const auto number = number_in(scaled_cell(key))) return *number;
  throw std::logic_error(fmt::format("{} holds '{}', which is no number", full_key(key), text(key)));
}

bool Settings::boolean(std::string_view key) const { return parse_boolean(text(key)); }

Bytes Settings::bytes(std::string_view key) const { return integer(key); }

Bytes Settings::bytes_of(std::string_view key, Bytes whole) const {
  if (!is_share(text(key))) return bytes(key);
  return static_cast<Bytes>(std::round(real(key) * static_cast<double>(whole)));
}

const std::string& Settings::text(std::string_view key) const { return entry(key).text; }

Cell Settings::cell(std::string_view key) const {
  return has(key) ? parse_value(entry(key).parameter.kind, text(key)) : Cell();
}

Cell Settings::scaled_cell(std::string_view key) const {
  const Parameter& parameter = entry(key).parameter;
  Cell value = cell(key);
  if (scale_ == 1 || !parameter.scales || !has(key) || is_share(text(key))) return value;
  if (auto* whole = std::get_if<std::uint64_t>(&value)) *whole /= scale_;
  if (auto* real = std::get_if<double>(&value)) *real /= static_cast<double>(scale_);
  if (!parameter.minimum.empty() && value < parse_value(parameter.kind, parameter.minimum)) {
    throw infeasible(
        key, fmt::format("at scale {}, {} becomes less than the least, {}", scale_, text(key), parameter.minimum));
  }
  return value;
}

bool Settings::declares(std::string_view key) const { return find_entry(entries_, key) != entries_.end(); }

const Settings::Entry& Settings::entry(std::string_view key) const {
  const auto found = find_entry(entries_, key);
  if (found == entries_.end()) throw std::logic_error(full_key(key) + " is not declared");
  return *found;
}

Infeasible Settings::infeasible(std::string_view key, const std::string& cause) const {
  const Location& written = entry(key).where;
  return {written.file.empty() ? where : written, fmt::format("{}: {}", full_key(key), cause)};
}

std::string Settings::full_key(std::string_view key) const {
  return path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
}

}  // namespace farheap
