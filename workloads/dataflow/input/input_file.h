#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "workloads/dataflow/input/cells.h"
#include "workloads/dataflow/records/schema.h"

namespace farheap::dataflow {

/// A user's file, every line of which has been checked. Its text stands for the disk that tasks read it from.
class InputFile {
 public:
  virtual ~InputFile() = default;

  /// The number of records.
  std::uint64_t size() const { return lines_.size(); }
  std::string_view line(std::uint64_t record) const {
    return std::string_view(text_).substr(lines_[record].offset, lines_[record].bytes);
  }
  /// Leaves in `cells` the pieces that it has split the line into. Throws an InputError with the cause alone.
  virtual void parse(std::uint64_t record, Cells& cells, Data& fields) const = 0;

  Schema schema;
  /// What was left out, or had to be guessed.
  std::vector<std::string> notes;

  /// For edges: the number of vertices that have one going out.
  std::uint64_t sources = 0;
  /// For points: their length, the largest magnitude of each feature, and their first few different labels.
  std::size_t dimensions = 0;
  std::vector<double> largest;
  std::vector<double> labels;

 protected:
  /// Keeps every line if the file is `prose`, and otherwise those that are neither blank nor comments.
  InputFile(std::string path, bool prose);

  /// Parses every record, and hands its fields to `visit`. An error gains its line.
  template <typename Visit>
  void check_all(Visit visit) const {
    if (lines_.empty()) throw InputError({path_}, "has no data");
    Cells cells;
    Data fields;
    for (std::uint64_t record = 0; record < size(); ++record) {
      try {
        parse(record, cells, fields);
      } catch (const InputError& error) {
        throw error_at(record, error.what());
      }
      visit(fields);
    }
  }
  /// Empty past the end, and for a line that cannot be split.
  Cells cells_of(std::uint64_t record) const;
  InputError error_at(std::uint64_t record, const std::string& cause) const;
  void note(std::uint64_t record, const std::string& text);
  /// Takes the first line out, with a note that says what it was taken for.
  void skip_first(const std::string& what);

  std::string path_;
  std::uint64_t comments_ = 0;

 private:
  struct Line {
    std::uint64_t offset;
    std::uint32_t bytes;
    int number;
  };

  void add_line(std::string_view line, int number, bool prose);

  std::string text_;
  std::vector<Line> lines_;
};

/// What the user has said of a file, where it is not to be guessed.
struct InputOptions {
  std::optional<bool> header;
  std::optional<bool> named_ids;
  /// Of CSV points, from 1; 0 is none. Otherwise the header may name one, or it is the first if the job needs one.
  std::optional<std::size_t> label_column;
  bool needs_label = false;
  /// The label of CSV points may then be any text, and is read as 0.
  bool ignores_label = false;
};

// Each throws an InputError with the file, the line and the cause.
/// (source, target): two longs, or two strings.
std::shared_ptr<const InputFile> read_edges(const std::string& path, const InputOptions& options);
/// (key, value), written like edges. The key is a long or a string; the value a long, a double or a string.
std::shared_ptr<const InputFile> read_pairs(const std::string& path, const InputOptions& options);
/// (long id, double label, vector features), from CSV or LIBSVM.
std::shared_ptr<const InputFile> read_points(const std::string& path, const InputOptions& options);
/// Columns of longs, doubles and strings: by name if a header has all of theirs, and otherwise in order.
std::shared_ptr<const InputFile> read_table(const std::string& path, const InputOptions& options, Schema columns);
/// (string line)
std::shared_ptr<const InputFile> read_text(const std::string& path);

}  // namespace farheap::dataflow
