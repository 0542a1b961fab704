#pragma once

#include <string>

#include "base/records.h"

namespace farheap {

/// A number in the fewest digits that read back exactly; nothing for an empty cell or a number that is not finite.
std::string cell_text(const Cell& cell);

/// RFC 4180, with a header. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string to_csv(const Table& table);

}  // namespace farheap
