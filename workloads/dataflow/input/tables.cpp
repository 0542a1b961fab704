// Files with a record on each line, in columns: edge lists, points and users' own tables.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

#include "base/names.h"
#include "workloads/dataflow/input/input_file.h"
#include "workloads/dataflow/records/keys.h"

namespace farheap::dataflow {
namespace {

constexpr std::size_t kMostDimensions = std::size_t{1} << 20;
constexpr std::size_t kMostTitles = 3;

std::string quoted(std::string_view cell) {
  constexpr std::size_t kShown = 40;
  return cell.empty() ? "an empty cell"
                      : fmt::format("'{}{}'", cell.substr(0, kShown), cell.size() > kShown ? "..." : "");
}

/// The first column whose name, without case, signs and endings such as `_id`, is one of these.
std::optional<std::size_t> column_called(const Cells& header, const std::vector<std::string>& names) {
  for (std::size_t column = 0; column < header.size(); ++column) {
    std::string name = lower_case(header.parts[column]);
    std::erase_if(name, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    for (const std::string& known : names) {
      for (const char* ending : {"", "id", "node", "nodeid", "vertex"}) {
        if (name == known + ending) return column;
      }
    }
  }
  return std::nullopt;
}

/// What pandas and readr call a column of row numbers that they have read back.
bool heads_row_numbers(std::string_view heading) {
  return heading.empty() || heading.starts_with("Unnamed: 0") || heading == "...1";
}

/// A file whose lines all have the same columns, after any title lines and a header.
class TableFile : public InputFile {
 protected:
  TableFile(std::string path, const InputOptions& options) : InputFile(std::move(path), false), options_(options) {}

  /// Takes out the lines before the data. `is_known` says whether a line has the names of the wanted columns.
  void skip_preamble(const std::function<bool(const Cells&)>& is_known) {
    const auto header_follows = [&] {
      for (std::uint64_t record = 1; record <= kMostTitles && numbers_in(cells_of(0)) == 0; ++record) {
        if (is_known(cells_of(record))) return true;
      }
      return false;
    };
    const auto is_header = [&] { return is_known(cells_of(0)) || heads_row_names(); };
    for (std::size_t titles = 0; titles < kMostTitles && !is_header() && (is_title() || header_follows()); ++titles) {
      skip_first("a title");
    }
    if (size() > 0 && options_.header.value_or(is_header() || looks_like_header(cells_of(0)))) {
      const bool lacks_first_heading = heads_row_names();
      header_ = cells_of(0);
      if (lacks_first_heading) header_.parts.insert(header_.parts.begin(), "");
      skip_first("a header");
    }
    separator_ = header_.separator != ' ' ? header_.separator : cells_of(0).separator;
    Cells first = cells_of(0);
    if (first.size() > 0 && first.separator != separator_ && line(0).find('"') == std::string_view::npos) {
      first.split(line(0), separator_);
    }
    measure_width(first);
    find_row_numbers();
  }

  /// Words above numbers. A line that mixes the two is more likely to be damaged data.
  bool looks_like_header(const Cells& cells) const {
    if (cells.size() > 1 && heads_row_numbers(cells.parts[0]) && !cells_of(1).parts.empty() &&
        !cells_of(1).parts[0].empty()) {
      return numbers_in(cells) == 0 || cells.parts[1] == "0";
    }
    if (cells.size() == 0 || numbers_in(cells) > 0) return false;
    // Names may be numbers now and then, so one line is not enough.
    return numbers_in(cells_of(1)) > 0 && (size() < 3 || numbers_in(cells_of(2)) > 0);
  }

  void split(std::uint64_t record, Cells& cells, std::size_t least) const {
    cells.split(line(record), separator_);
    // Between numbers, tabs and spaces may be mixed.
    if (cells.size() == 1 && (separator_ == ' ' || separator_ == '\t') && trimmed(line(record))[0] <= '9')
      cells.split(line(record));
    if (cells.size() < least && least <= width_ && cells.fits(width_)) cells.parts.resize(least, "");
    if (cells.size() >= least && (cells.fits(width_) || cells.fits(header_.size()))) return;
    throw InputError(cells.size() < least ? fmt::format("expected {} columns, but found {} in {}", least, cells.size(),
                                                        quoted(line(record)))
                                          : fmt::format("has {} columns, but the first record has {}",
                                                        cells.size() < width_ ? cells.written : cells.size(), width_));
  }

  static double real_at(const Cells& cells, std::size_t column) {
    if (const std::optional<double> value = cells.real(column)) return *value;
    throw InputError(fmt::format("column {}: {} is not a number", column + 1, quoted(cells.parts[column])));
  }

  void note_unused(std::size_t used) {
    if (size() > 0 && width_ > used + first_column_)
      note(0, fmt::format("the job uses {} of {} columns", used, width_));
  }
  /// Text may start with the sign of a comment by chance.
  void note_comments() {
    if (comments_ > 0)
      notes.push_back(fmt::format("{}: lines that start with #, % or // are comments ({} here)", path_, comments_));
  }

  InputOptions options_;
  Cells header_;
  std::size_t width_ = 0;
  char separator_ = ' ';
  std::size_t first_column_ = 0;

 private:
  static std::size_t numbers_in(const Cells& cells) {
    std::size_t count = 0;
    for (std::size_t column = 0; column < cells.size(); ++column) count += cells.real(column) ? 1 : 0;
    return count;
  }

  /// The first record's last cells may be empty.
  void measure_width(const Cells& first) {
    width_ = first.size();
    if (first.fits(header_.size())) {
      width_ = header_.size();
      return;
    }
    for (std::uint64_t record = 1; record < size() && width_ < first.written; ++record) {
      const std::size_t columns = cells_of(record).size();
      if (first.fits(columns)) width_ = std::max(width_, columns);
    }
  }

  /// Data frames write their row numbers first.
  void find_row_numbers() {
    if (header_.size() == width_) {
      while (first_column_ + 1 < width_ && heads_row_numbers(header_.parts[first_column_]) &&
             (first_column_ == 0 || !header_.parts[first_column_].empty())) {
        ++first_column_;
      }
    } else if (header_.size() > 0 && header_.written + 1 == width_ && size() > 1 && counts_rows(0, size())) {
      throw error_at(0,
                     "the header is one cell short, and the first column may be row numbers; "
                     "name every column, or head row numbers with \"\"");
    }
  }

  /// Whether the first cells of so many lines are 1, 2, 3 and so on.
  bool counts_rows(std::uint64_t from, std::uint64_t count) const {
    for (std::uint64_t row = 0; row < count; ++row) {
      const Cells cells = cells_of(from + row);
      if (cells.size() == 0 || cells.whole(0) != static_cast<std::int64_t>(row + 1)) return false;
    }
    return true;
  }

  /// R's write.table quotes the headings and the row names, and gives the row names no heading.
  bool heads_row_names() const {
    if (size() < 2 || !line(0).starts_with('"') || !line(1).starts_with('"')) return false;
    const Cells first = cells_of(0);
    const Cells next = cells_of(1);
    if (first.size() == 0 || first.real(0) || next.size() <= 1 || next.written != first.written + 1) return false;
    // One quoted cell is more often a title.
    if (first.size() == 1) return counts_rows(1, size() - 1) && !trimmed(line(1)).ends_with('"');
    return first.separator == next.separator && trimmed(line(0)).ends_with('"');
  }

  /// A line that starts with a word and is shaped unlike the data, or that stands above a header.
  bool is_title() const {
    const Cells first = cells_of(0);
    if (size() < 3 || first.size() == 0 || first.real(0)) return false;
    const Cells data = cells_of(std::min<std::uint64_t>(size() - 1, kMostTitles + 1));
    const auto is_like_data = [&](const Cells& cells) {
      const std::size_t columns = std::max(cells.size(), data.size());
      const bool ends_empty = cells.size() > 1 && cells.fits(columns) && data.fits(columns);
      return (cells.size() == data.size() || ends_empty) && cells.separator == data.separator;
    };
    const bool above_header = numbers_in(cells_of(1)) == 0 && numbers_in(data) > 0;
    if (is_like_data(first) && (first.size() >= data.size() || !above_header))
      return numbers_in(first) == 0 && above_header && data.real(0);
    // With one column more or less than the data it may be a header, or a record with a cell missing.
    if (first.separator == data.separator && first.separator != ' ' && first.size() > 1)
      return !is_like_data(cells_of(1)) || numbers_in(cells_of(1)) < numbers_in(data);
    return first.separator != data.separator || (data.size() > 0 && data.real(0)) || first.size() > data.size() + 1;
  }
};

class EdgeFile : public TableFile {
 public:
  /// The two ends of an edge have one type, but each column of `pairs` has its own.
  EdgeFile(std::string path, const InputOptions& options, bool pairs) : TableFile(std::move(path), options) {
    const std::vector<std::string> from{"source", "src", "from", "node1", "id1", "start", "key"};
    const std::vector<std::string> to{"target", "dst", "dest", "destination", "to", "node2", "id2", "end", "value"};
    const auto is_known = [&](const Cells& cells) { return column_called(cells, from) && column_called(cells, to); };
    skip_preamble(is_known);
    columns_ = {column_called(header_, from).value_or(first_column_),
                column_called(header_, to).value_or(first_column_ + 1)};
    if (!is_known(header_)) columns_ = {first_column_, first_column_ + 1};
    choose_types(pairs);
    note_unused(2);

    std::vector<Word> keys;
    check_all([&](const Data& edge) {
      keys.push_back(schema[0].type.is(Element::kString) ? hash_text(std::get<std::string>(edge[0]))
                                                         : std::get<std::int64_t>(edge[0]));
    });
    std::ranges::sort(keys);
    sources = std::unique(keys.begin(), keys.end()) - keys.begin();
  }

  void parse(std::uint64_t record, Cells& cells, Data& fields) const override {
    split(record, cells, std::max(columns_[0], columns_[1]) + 1);
    fields.resize(2);
    for (std::size_t field = 0; field < 2; ++field) {
      const std::size_t column = columns_[field];
      const Element element = schema[field].type.element;
      if (element == Element::kDouble) {
        fields[field] = real_at(cells, column);
        continue;
      }
      if (cells.parts[column].empty() || (numbered_[field] && !cells.is_integer(column))) {
        throw InputError(
            fmt::format("{} is no vertex {}", quoted(cells.parts[column]),
                        numbered_[field] ? "number; if vertices have names, set workload.ids to names" : "name"));
      }
      if (element == Element::kString) {
        fields[field] = cells.text(column);
      } else {
        fields[field] = cells.whole(column).value_or(0);
      }
    }
    // Without a header to name it, a third column is a weight. A word there means that the line was split wrongly.
    if (header_.size() == 0 && cells.size() > 2 && !is_dictionary(cells.parts[2])) real_at(cells, 2);
  }

 private:
  /// The first lines decide, so that one damaged line cannot turn numbers into names.
  void choose_types(bool pairs) {
    const auto has_id = [this](std::uint64_t record, std::size_t field) {
      const Cells cells = cells_of(record);
      const std::size_t column = columns_[field];
      if (column >= cells.size() || !cells.is_integer(column)) return false;
      // Programs write an exponent with a point or a sign, so `1e3` may well be a name.
      const std::string_view cell = cells.parts[column];
      return cell.find_first_of("eE") == std::string_view::npos || cell.find_first_of(".+") != std::string_view::npos;
    };
    const auto has_ids = [&](std::uint64_t record) { return has_id(record, 0) && (pairs || has_id(record, 1)); };
    numbered_.fill(options_.named_ids ? !*options_.named_ids : has_ids(0) || has_ids(1));
    const bool fit_longs = numbered_[0] && !has_long_number(0) && (pairs || !has_long_number(1));
    const ValueType type{fit_longs ? Element::kLong : Element::kString};
    schema = {{"source", type}, {"target", type}};
    if (pairs) choose_value_type();
    if (numbered_[0] || size() == 0) return;
    note_comments();
    if (header_.size() == 0 && !options_.header && schema[1].type.is(Element::kString))
      note(0, "taken for an edge; if it is a header, set workload.header to true");
  }

  /// Numbers beyond a long are kept as text.
  bool has_long_number(std::size_t field) const {
    const std::size_t column = columns_[field];
    for (std::uint64_t record = 0; record < size(); ++record) {
      if (line(record).size() < std::numeric_limits<std::int64_t>::digits10) continue;
      const Cells cells = cells_of(record);
      if (column < cells.size() && !cells.whole(column) && cells.is_integer(column)) return true;
    }
    return false;
  }

  void choose_value_type() {
    const std::size_t column = columns_[1];
    bool starts_with_number = false;
    bool has_word = false;
    bool has_fraction = false;
    for (std::uint64_t record = 0; record < size(); ++record) {
      const Cells cells = cells_of(record);
      if (column >= cells.size()) continue;
      const bool is_integer = cells.is_integer(column);
      const bool is_number = is_integer || cells.real(column).has_value();
      starts_with_number = starts_with_number || (is_number && record < 2);
      has_word = has_word || !is_number;
      has_fraction = has_fraction || (is_number && !is_integer);
    }
    numbered_[1] = options_.named_ids.value_or(false) ? !has_word : starts_with_number;
    if (numbered_[1] && has_fraction) {
      schema[1].type = {Element::kDouble};
    } else {
      schema[1].type = {numbered_[1] && !has_long_number(1) ? Element::kLong : Element::kString};
    }
  }

  std::array<std::size_t, 2> columns_{};
  std::array<bool, 2> numbered_{};
};

class PointFile : public TableFile {
 public:
  PointFile(std::string path, const InputOptions& options) : TableFile(std::move(path), options) {
    schema = {{"id", {Element::kLong}}, {"label", {Element::kDouble}}, {"features", {Element::kVector}}};
    for (std::uint64_t record = 0; record < size() && record <= kMostTitles + 1 && !sparse_; ++record) {
      const Cells cells = sparse_cells(record);
      sparse_ = cells.size() > 1 && cells.real(0) && cells.parts[1].find(':') != std::string_view::npos;
    }
    sparse_ ? measure_sparse() : measure_dense();
    largest.resize(dimensions);
    check_all([this](const Data& point) {
      const auto& features = std::get<std::vector<double>>(point[2]);
      for (std::size_t index = 0; index < dimensions; ++index) {
        largest[index] = std::max(largest[index], std::abs(features[index]));
      }
      const double label = std::get<double>(point[1]);
      if (labels.size() < 3 && std::ranges::count(labels, label) == 0) labels.push_back(label);
    });
  }

  void parse(std::uint64_t record, Cells& cells, Data& fields) const override {
    std::vector<double> features;
    double label = 0;
    if (sparse_) {
      cells = sparse_cells(record);
      features.resize(dimensions);
      label = parse_sparse(cells, [&](std::size_t index, double value) { features[index - first_index_] = value; });
    } else {
      split(record, cells, width_);
      for (std::size_t column = first_column_; column < width_; ++column) {
        if (column + 1 == label_column_ && options_.ignores_label) continue;
        (column + 1 == label_column_ ? label : features.emplace_back()) = real_at(cells, column);
      }
    }
    fields = {static_cast<std::int64_t>(record), label, std::move(features)};
  }

 private:
  Cells sparse_cells(std::uint64_t record) const {
    Cells cells;
    const std::string_view text = line(record).substr(0, line(record).find('#'));
    for (std::size_t at = text.find_first_not_of(" \t"); at != std::string_view::npos;) {
      const std::size_t end = text.find_first_of(" \t", at);
      cells.parts.push_back(text.substr(at, end - at));
      at = text.find_first_not_of(" \t", end);
    }
    return cells;
  }

  /// Hands over each `index:value`, and returns the label.
  template <typename Visit>
  static double parse_sparse(const Cells& cells, Visit visit) {
    std::optional<std::size_t> previous;
    for (std::size_t column = 1; column < cells.size(); ++column) {
      const std::string_view cell = cells.parts[column];
      std::size_t index = 0;
      const auto [colon, error] = std::from_chars(cell.data(), cell.data() + cell.size(), index);
      const std::string_view rest = cell.substr(colon - cell.data());
      const auto value = error == std::errc() && rest.starts_with(':') ? real_in(rest.substr(1)) : std::nullopt;
      if (!value) throw InputError(fmt::format("{} is not of the form index:value", quoted(cell)));
      if (index > kMostDimensions)
        throw InputError(fmt::format("{}: an index is at most {}", quoted(cell), kMostDimensions));
      if (previous && index <= *previous) throw InputError(fmt::format("{}: the indexes must rise", quoted(cell)));
      visit(previous.emplace(index), *value);
    }
    return real_at(cells, 0);
  }

  void measure_sparse() {
    for (std::size_t titles = 0; titles < kMostTitles && !sparse_cells(0).real(0) && !cells_of(0).parts.empty() &&
                                 sparse_cells(0).parts.back().find(':') == std::string_view::npos;
         ++titles) {
      skip_first("a title");
    }
    std::size_t last_index = 0;
    for (std::uint64_t record = 0; record < size(); ++record) {
      try {
        parse_sparse(sparse_cells(record), [&](std::size_t index, double) {
          first_index_ = std::min(first_index_, index);
          last_index = std::max(last_index, index);
        });
      } catch (const InputError& error) {
        throw error_at(record, error.what());
      }
    }
    dimensions = last_index + 1 - first_index_;
  }

  bool ends_in_words() const {
    if (size() < 2 || width_ < first_column_ + 2) return false;
    for (std::uint64_t record = 0; record < size(); ++record) {
      const Cells cells = cells_of(record);
      if (cells.size() != width_ || cells.real(width_ - 1)) return false;
    }
    return true;
  }

  void measure_dense() {
    skip_preamble([](const Cells&) { return false; });
    width_ = std::max(width_, header_.size());
    if (size() == 0) return;
    std::optional<std::size_t> named = column_called(header_, {"label", "class", "target"});
    if (!named && options_.ignores_label && ends_in_words()) named = width_ - 1;
    if (named && !options_.label_column) {
      label_column_ = *named + 1;
      note(0, fmt::format("column {} is taken for the label", label_column_));
    } else {
      label_column_ = options_.label_column.value_or(options_.needs_label ? first_column_ + 1 : 0);
    }
    const std::size_t other_columns = first_column_ + (label_column_ > first_column_ ? 1 : 0);
    if (label_column_ > width_ || width_ <= other_columns) {
      throw error_at(
          0, fmt::format("{} columns are too few for a point with its label in column {}", width_, label_column_));
    }
    dimensions = width_ - other_columns;
  }

  bool sparse_ = false;
  /// LIBSVM counts from 1, but scikit-learn writes it from 0.
  std::size_t first_index_ = 1;
  std::size_t label_column_ = 0;
};

class TypedFile : public TableFile {
 public:
  TypedFile(std::string path, const InputOptions& options, Schema columns) : TableFile(std::move(path), options) {
    schema = std::move(columns);
    skip_preamble([this](const Cells& cells) { return !named_columns(cells).empty(); });
    columns_ = named_columns(header_);
    if (columns_.empty() && header_.size() > 0 && size() > 0) {
      check_order();
      note(0, "the header lacks the job's field names, so columns are taken in order");
    }
    for (std::size_t field = columns_.size(); field < schema.size(); ++field) columns_.push_back(first_column_ + field);
    note_unused(schema.size());
    if (std::ranges::count(schema, ValueType{Element::kString}, &Column::type) > 0) note_comments();
    check_all([](const Data&) {});
  }

  void parse(std::uint64_t record, Cells& cells, Data& fields) const override {
    split(record, cells, std::ranges::max(columns_) + 1);
    fields.resize(schema.size());
    for (std::size_t field = 0; field < schema.size(); ++field) {
      const std::size_t column = columns_[field];
      if (schema[field].type.is(Element::kString)) {
        fields[field] = cells.text(column);
      } else if (schema[field].type.is(Element::kDouble)) {
        fields[field] = real_at(cells, column);
      } else if (const std::optional<std::int64_t> whole = cells.whole(column)) {
        fields[field] = *whole;
      } else {
        throw InputError(fmt::format("column {}: {} is not a long", column + 1, quoted(cells.parts[column])));
      }
    }
  }

 private:
  static std::optional<std::size_t> column_of(const Cells& header, const Column& field) {
    const auto found =
        std::ranges::find_if(header.parts, [&](std::string_view name) { return same_name(name, field.name); });
    if (found == header.parts.end()) return std::nullopt;
    return found - header.parts.begin();
  }

  /// Columns cannot be taken in order if the header has one of the fields elsewhere.
  void check_order() const {
    for (std::size_t field = 0; field < schema.size(); ++field) {
      const std::optional<std::size_t> column = column_of(header_, schema[field]);
      if (!column || *column == first_column_ + field) continue;
      const auto missing =
          std::ranges::find_if(schema, [this](const Column& other) { return !column_of(header_, other); });
      throw InputError(
          {path_}, fmt::format("the header has no column '{}', and '{}' is column {}, so they cannot be taken in order",
                               missing->name, schema[field].name, *column + 1));
    }
  }

  /// Empty unless every field is there.
  std::vector<std::size_t> named_columns(const Cells& header) const {
    std::vector<std::size_t> columns;
    for (const Column& field : schema) {
      const std::optional<std::size_t> column = column_of(header, field);
      if (!column) return {};
      columns.push_back(*column);
    }
    return columns;
  }

  std::vector<std::size_t> columns_;
};

}  // namespace

std::shared_ptr<const InputFile> read_edges(const std::string& path, const InputOptions& options) {
  return std::make_shared<EdgeFile>(path, options, false);
}

std::shared_ptr<const InputFile> read_pairs(const std::string& path, const InputOptions& options) {
  return std::make_shared<EdgeFile>(path, options, true);
}

std::shared_ptr<const InputFile> read_points(const std::string& path, const InputOptions& options) {
  return std::make_shared<PointFile>(path, options);
}

std::shared_ptr<const InputFile> read_table(const std::string& path, const InputOptions& options, Schema columns) {
  return std::make_shared<TypedFile>(path, options, std::move(columns));
}

}  // namespace farheap::dataflow
