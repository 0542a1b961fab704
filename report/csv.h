#pragma once

#include <string>

#include "base/records.h"

namespace farheap {

/// A number in the fewest digits that read back exactly; nothing for an empty cell or a number that is not finite.
std::string cell_text(const Cell& cell);

/// RFC 4180, with a header. Text that a spreadsheet would take for a formula gets an apostrophe in front.
class CsvText {
 public:
  explicit CsvText(const std::vector<std::string>& columns);

  template <typename... Values>
  void add_row(const Values&... values) {
    (add(values), ...);
    end_row();
  }
  void add(const Cell& cell);
  void add(const std::string& text);
  void end_row();
  /// The rows since the last call.
  std::string take();

 private:
  void separate();

  std::string text_;
  std::size_t row_start_ = 0;
  bool in_row_ = false;
};

std::string to_csv(const Table& table);

}  // namespace farheap
