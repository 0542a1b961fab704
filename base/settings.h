#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/parameter.h"
#include "base/records.h"
#include "base/tree.h"
#include "base/units.h"

namespace farheap {

/// `text` as a value of this kind, without its unit. Throws an InputError that names the text and the cause.
Cell parse_value(Kind kind, const std::string& text);

/// One item of a `kMoments` value.
struct Moment {
  double value;
  bool is_share;
};
/// Commas separate the items; `none` has none.
std::vector<Moment> parse_moments(const std::string& text);

/// The checked values of one section of a config, such as `heap` or `machine.tiers.nvm`.
/// Asking for a key that the section does not declare is a bug, and throws std::logic_error.
class Settings {
 public:
  struct Entry {
    Parameter parameter;
    std::string text;  ///< As written; a choice in its declared spelling.
    Location where;    ///< Empty for a default.
    Tree tree = {};    ///< For a `kTree`, whose text is this on one line.
  };

  Settings() = default;
  /// Every parameter at its default, then `values` on top. `path` is the section's dotted key, for messages.
  Settings(std::string path, const Parameters& parameters,
           const std::vector<std::pair<std::string, std::string>>& values = {});

  /// Throws an InputError with place, key and cause for an unknown key or a bad or out-of-range value.
  void set(std::string_view key, const std::string& text, const Location& where = {}, Tree tree = {});
  /// Gives `key` this value if it is still `auto`, so that the saved config shows what ran. `text` is as a user
  /// would write it: not yet divided by the scale.
  void fill(std::string_view key, const std::string& text);
  /// From now on the numeric getters divide each `scaled` parameter by this, unless it holds a share. They throw
  /// Infeasible where that leaves less than the parameter's least.
  void set_scale(std::uint64_t scale) { scale_ = scale; }
  std::uint64_t scale() const { return scale_; }

  /// False while the key is `auto` or unset.
  bool has(std::string_view key) const;
  std::uint64_t integer(std::string_view key) const;
  /// Any numeric kind in its base unit: seconds, bytes a second, hertz, or a fraction.
  double real(std::string_view key) const;
  bool boolean(std::string_view key) const;
  Bytes bytes(std::string_view key) const;
  Bytes unscaled_bytes(std::string_view key) const { return std::get<Bytes>(cell(key)); }
  /// For `kBytesOrShare`: the size, or that share of `whole`.
  Bytes bytes_of(std::string_view key, Bytes whole) const;
  const std::string& text(std::string_view key) const;
  /// The value without its unit, as a CSV file holds it: a share is a fraction, and `auto` is empty.
  Cell cell(std::string_view key) const;

  bool declares(std::string_view key) const;
  const Entry& entry(std::string_view key) const;

  /// An error to throw about `key`, with its file and line. A default takes the section's place.
  Infeasible infeasible(std::string_view key, const std::string& cause) const;

  const std::string& path() const { return path_; }
  const std::vector<Entry>& entries() const { return entries_; }

  /// The section's chosen entry (`serial`), or a tier's name (`nvm`).
  std::string name;
  Location where;

 private:
  std::string full_key(std::string_view key) const;
  Cell scaled_cell(std::string_view key) const;

  std::string path_;
  std::uint64_t scale_ = 1;
  std::vector<Entry> entries_;
};

}  // namespace farheap
