#pragma once

#include <string>
#include <vector>

#include "base/records.h"

namespace farheap {

struct CsvFile {
  std::vector<std::string> columns;  ///< In lower case.
  std::vector<Row> rows;
};

/// Reads what `to_csv` wrote, also after a spreadsheet has saved it. The header is the first line that has the column
/// `required`. Throws an InputError that names the file and line.
CsvFile read_csv(const std::string& path, const std::string& required);

}  // namespace farheap
