#include "tests/support/scratch.h"

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "base/files.h"

namespace farheap {

namespace fs = std::filesystem;

std::vector<CsvRow> parse_csv(const std::string& text) {
  std::vector<std::vector<std::string>> records(1, {""});
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (quoted && text.compare(i, 2, "\"\"") == 0) {
      records.back().back() += text[i++];
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (!quoted && text[i] == ',') {
      records.back().emplace_back();
    } else if (!quoted && text.compare(i, 2, "\r\n") == 0) {
      records.push_back({""});
      ++i;
    } else {
      records.back().back() += text[i];
    }
  }
  if (quoted || !text.ends_with("\r\n")) throw std::runtime_error("the CSV file is cut short");
  std::vector<CsvRow> rows(records.size() - 2);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t i = 0; i < records[0].size(); ++i) rows[row][records[0][i]] = records[row + 1].at(i);
    if (rows[row].size() != records[row + 1].size()) throw std::runtime_error("a CSV row does not fit its header");
  }
  return rows;
}

std::string Scratch::write(const std::string& name, const std::string& contents) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << contents;
  return path(name);
}

std::string Scratch::read(const std::string& name) const { return read_file(path(name), kGiB); }

bool Scratch::has(const std::string& name) const { return fs::exists(path(name)); }

std::map<std::string, std::string> Scratch::files(const std::string& folder, const std::string& ending) const {
  std::map<std::string, std::string> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path(folder))) {
    if (!entry.is_regular_file() || !entry.path().string().ends_with(ending)) continue;
    found[entry.path().lexically_relative(path(folder))] = read_file(entry.path(), kGiB);
  }
  return found;
}

}  // namespace farheap
