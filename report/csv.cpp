#include "report/csv.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace farheap {
namespace {

void append_number(std::string& out, const Cell& cell) {
  const auto append = [&](auto number) {
    std::array<char, 32> digits;  // NOLINT(*-member-init)
    out.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number) - digits.data());
  };
  if (const auto* count = std::get_if<std::uint64_t>(&cell)) append(*count);
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) append(*whole);
  if (const auto* real = std::get_if<double>(&cell); real != nullptr && std::isfinite(*real)) append(*real);
}

/// Some spreadsheets also split at semicolons and tabs, which would let a formula start inside a cell.
bool needs_quotes(char letter) {
  return letter == ',' || letter == ';' || letter == '\t' || letter == '"' || letter == '\r' || letter == '\n';
}

}  // namespace

std::string cell_text(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  std::string number;
  append_number(number, cell);
  return number;
}

CsvText::CsvText(const std::vector<std::string>& columns) {
  for (const std::string& column : columns) add(column);
  end_row();
}

void CsvText::separate() {
  if (std::exchange(in_row_, true)) text_ += ',';
}

void CsvText::add(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return add(*text);
  separate();
  append_number(text_, cell);
}

void CsvText::add(const std::string& text) {
  constexpr std::string_view kFormulaStarts = "=+-@\t\r";
  separate();
  const bool quoted = std::ranges::any_of(text, [](char letter) { return needs_quotes(letter); });
  if (quoted) text_ += '"';
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && std::ranges::count(kFormulaStarts, text[first]) > 0) text_ += '\'';
  if (!quoted) {
    text_ += text;
    return;
  }
  for (const char letter : text) text_.append(letter == '"' ? 2 : 1, letter);
  text_ += '"';
}

void CsvText::end_row() {
  if (text_.size() == row_start_) text_ += "\"\"";  // Readers skip a blank line.
  text_ += "\r\n";
  row_start_ = text_.size();
  in_row_ = false;
}

std::string CsvText::take() {
  row_start_ = 0;
  return std::exchange(text_, {});
}

std::string to_csv(const Table& table) {
  CsvText csv(table.columns);
  for (const std::vector<Cell>& row : table.rows) {
    for (const Cell& cell : row) csv.add(cell);
    csv.end_row();
  }
  return csv.take();
}

}  // namespace farheap
