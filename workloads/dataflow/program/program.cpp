#include "workloads/dataflow/program/program.h"

#include <fmt/core.h>

#include "base/errors.h"
#include "base/names.h"

namespace farheap::dataflow {

const std::vector<StorageLevel>& storage_levels() {
  static const std::vector<StorageLevel> levels{
      {.name = "MEMORY_ONLY", .memory = true},
      {.name = "MEMORY_ONLY_SER", .memory = true, .serialized = true},
      {.name = "MEMORY_AND_DISK", .memory = true, .disk = true},
      {.name = "MEMORY_AND_DISK_SER", .memory = true, .serialized = true, .disk = true},
      {.name = "DISK_ONLY", .serialized = true, .disk = true},
      {.name = "OFF_HEAP", .memory = true, .serialized = true, .disk = true, .off_heap = true},
  };
  return levels;
}

const StorageLevel& storage_level(const std::string& name) {
  for (const StorageLevel& level : storage_levels()) {
    if (same_name(level.name, name)) return level;
  }
  throw InputError(fmt::format("'{}' is no storage level; {}", name, suggest_name(name, names_of(storage_levels()))));
}

std::vector<std::string> Statement::reads() const {
  std::vector<std::string> names;
  const std::string& first = kind == Kind::kAssign ? from : variable;
  if (!first.empty()) names.push_back(first);
  for (const Step& step : steps) {
    if (!step.other.empty()) names.push_back(step.other);
  }
  return names;
}

}  // namespace farheap::dataflow
