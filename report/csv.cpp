#include "report/csv.h"

#include <fmt/core.h>

#include <cmath>

namespace farheap {
namespace {

void append_field(std::string& out, const Cell& cell) {
  std::string text = cell_text(cell);
  if (std::holds_alternative<std::string>(cell)) {
    const std::size_t first = text.find_first_not_of(' ');
    if (first != std::string::npos && text.find_first_of("=+-@\t\r") == first) text.insert(0, "'");
  }
  // Some spreadsheets also split at semicolons and tabs, which would let a formula start inside a cell.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) {
    out += text;
    return;
  }
  out += '"';
  for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
  out += '"';
}

template <typename Cells>
void append_row(std::string& out, const Cells& cells) {
  const std::size_t start = out.size();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (i > 0) out += ',';
    append_field(out, cells[i]);
  }
  if (out.size() == start) out += "\"\"";  // Readers skip a blank line.
  out += "\r\n";
}

}  // namespace

std::string cell_text(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* count = std::get_if<std::uint64_t>(&cell)) return std::to_string(*count);
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) return std::to_string(*whole);
  const auto* real = std::get_if<double>(&cell);
  return real != nullptr && std::isfinite(*real) ? fmt::format("{}", *real) : "";
}

std::string to_csv(const Table& table) {
  std::string out;
  append_row(out, table.columns);
  for (const std::vector<Cell>& row : table.rows) append_row(out, row);
  return out;
}

}  // namespace farheap
