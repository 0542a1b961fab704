#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/dataflow/records/objects.h"

namespace farheap::dataflow {

/// What an expression sees as it runs.
struct Scope {
  Objects& objects;
  std::uint64_t iteration;
  /// The executor's copies of the broadcasts, in the order of `Names::used_tables`.
  std::vector<const Root*> tables;
  const Record* record = nullptr;
  /// The element that a `flat_map` is at. It counts as a field after the record's last.
  const Slot* item = nullptr;

  const Slot& slot(std::size_t field) const { return field < record->size() ? record->slots[field] : *item; }
};

/// A checked expression. A condition is a long: 0 or 1.
struct Expression {
  static constexpr int kComputed = -1;

  ValueType type;
  /// The first is set for a number, and the second for anything else. Both may be yield points.
  std::function<Word(Scope&)> number;
  std::function<Ref(Scope&)> object;
  /// For a bare field, which is passed on with its box.
  int field = kComputed;
  /// A broadcast, whose values have `type`. Its object is a pair of arrays: sorted keys, and values.
  bool is_table = false;
};

/// What the names in an expression mean.
struct Names {
  const Schema& fields;
  const std::map<std::string, Word>& constants;
  const std::map<std::string, ValueType>& tables;
  /// Gains each broadcast that is named.
  std::vector<std::string>& used_tables;
};

// These throw an InputError that names the text and the cause.
Expression parse_expression(std::string_view text, const Names& names);
/// `target, share = rank / size(targets)`. Appends a column to `schema` for each.
std::vector<Expression> parse_fields(std::string_view text, const Names& names, Schema& schema);
/// A function or an operator, by its name or sign.
Expression apply(const std::string& function, std::vector<Expression> arguments);

}  // namespace farheap::dataflow
