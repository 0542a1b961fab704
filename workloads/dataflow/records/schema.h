#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace farheap::dataflow {

/// The bits of a long or a double.
using Word = std::uint64_t;

/// Scala's tuples end here.
inline constexpr std::size_t kMostFields = 22;

/// A vector is a `double[]`.
enum class Element : std::uint8_t { kLong, kDouble, kString, kVector };

struct ValueType {
  Element element = Element::kLong;
  bool is_list = false;

  bool is(Element other) const { return !is_list && element == other; }
  bool is_number() const { return !is_list && element <= Element::kDouble; }
  /// What can be a key.
  bool is_ordered() const { return !is_list && element != Element::kVector; }
  bool operator==(const ValueType&) const = default;
};

struct Column {
  std::string name;
  ValueType type;

  bool operator==(const Column&) const = default;
};

/// The fields of a record. The first is its key.
using Schema = std::vector<Column>;

/// A value outside the executors: in an input file, or on the driver.
using Datum = std::variant<std::int64_t, double, std::string, std::vector<double>>;
using Data = std::vector<Datum>;

/// `long`, `list of string`.
std::string type_name(ValueType type);
/// `long vertex, double rank`.
std::string describe(const Schema& schema);

}  // namespace farheap::dataflow
