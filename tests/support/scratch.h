#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/temporary_folder.h"

namespace farheap {

/// A row of a CSV file, by column.
struct CsvRow : std::map<std::string, std::string> {
  double number(const std::string& column) const { return std::stod(at(column)); }
};

/// Reads RFC 4180 strictly, and shares no code with the writer.
std::vector<CsvRow> parse_csv(const std::string& text);

/// A temporary folder for one test. Names are relative to it.
class Scratch {
 public:
  std::string path(const std::string& name = "") const { return root_ + "/" + name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;
  std::string read(const std::string& name) const;
  std::vector<CsvRow> csv(const std::string& name) const { return parse_csv(read(name)); }
  bool has(const std::string& name) const;
  /// The contents of every file below `folder` whose name ends so, by relative path.
  std::map<std::string, std::string> files(const std::string& folder, const std::string& ending = "") const;

 private:
  TemporaryFolder folder_;
  std::string root_ = std::filesystem::canonical(folder_.path());
};

}  // namespace farheap
