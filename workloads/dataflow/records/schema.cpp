#include "workloads/dataflow/records/schema.h"

#include <array>

namespace farheap::dataflow {

std::string type_name(ValueType type) {
  constexpr std::array kNames{"long", "double", "string", "vector"};
  return std::string(type.is_list ? "list of " : "") + kNames.at(static_cast<std::size_t>(type.element));
}

std::string describe(const Schema& schema) {
  std::string text;
  for (const Column& column : schema) text += (text.empty() ? "" : ", ") + type_name(column.type) + " " + column.name;
  return text;
}

}  // namespace farheap::dataflow
