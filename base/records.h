#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/units.h"

namespace farheap {

enum class PauseKind { kYoung, kMixed, kFull, kOther };

struct PauseRecord {
  Seconds start = 0;
  Seconds duration = 0;
  PauseKind kind = PauseKind::kYoung;
  std::string cause;
  Bytes used_before = 0;
  Bytes used_after = 0;
  Bytes capacity = 0;
  int server = 0;
};

/// A stretch of collector work, inside a pause or beside the program.
struct PhaseRecord {
  std::string name;
  std::string server;  ///< `cpu0`, `memory1`
  bool concurrent = false;
  Seconds start = 0;
  Seconds duration = 0;
  Seconds cpu = 0;  ///< Summed over the threads that took part.
};

/// One CSV cell. The first alternative is the empty cell: "does not apply".
using Cell = std::variant<std::monostate, std::uint64_t, std::int64_t, double, std::string>;

inline std::optional<double> number_in(const Cell& cell) {
  if (const auto* count = std::get_if<std::uint64_t>(&cell)) return static_cast<double>(*count);
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&cell)) return *real;
  return std::nullopt;
}

/// Cells by the name of their column.
using Row = std::map<std::string, Cell>;

inline Cell cell_at(const Row& row, const std::string& column) {
  const auto found = row.find(column);
  return found == row.end() ? Cell() : found->second;
}

struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

enum class Status { kOk, kOutOfMemory, kInfeasible, kError };

/// All that one run found out.
struct RunResult {
  Status status = Status::kOk;
  std::string failure;  ///< Why, unless the status is `kOk`.
  /// Columns of summary.csv by name, but for those that follow from `pauses`.
  Row figures;
  std::vector<PauseRecord> pauses;
  std::vector<PhaseRecord> phases;
  /// Further CSV files by stem: `tiers`, `timeline`, `answer`.
  std::map<std::string, Table> tables;
  /// Things that the user should know about this run, such as a tier that got no traffic.
  std::vector<std::string> notes;
};

}  // namespace farheap
