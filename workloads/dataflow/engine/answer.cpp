#include "workloads/dataflow/engine/answer.h"

#include <algorithm>
#include <bit>
#include <compare>

#include "base/random.h"
#include "workloads/dataflow/records/keys.h"

namespace farheap::dataflow {
namespace {

using Vector = std::vector<double>;

/// Unlike `<=>`, it gives NaN and the two zeros a place.
std::strong_ordering compare_reals(double a, double b) {
  return ordered_bits(Element::kDouble, std::bit_cast<Word>(a)) <=>
         ordered_bits(Element::kDouble, std::bit_cast<Word>(b));
}

std::strong_ordering compare(const Datum& a, const Datum& b) {
  if (const auto* whole = std::get_if<std::int64_t>(&a)) return *whole <=> std::get<std::int64_t>(b);
  if (const auto* real = std::get_if<double>(&a)) return compare_reals(*real, std::get<double>(b));
  if (const auto* text = std::get_if<std::string>(&a)) return *text <=> std::get<std::string>(b);
  const auto& left = std::get<Vector>(a);
  const auto& right = std::get<Vector>(b);
  return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(), compare_reals);
}

Word word_of(const Datum& datum) {
  if (const auto* whole = std::get_if<std::int64_t>(&datum)) return static_cast<Word>(*whole);
  if (const auto* real = std::get_if<double>(&datum)) return std::bit_cast<Word>(*real);
  if (const auto* text = std::get_if<std::string>(&datum)) return hash_text(*text);
  Word hash = 0;
  for (const double element : std::get<Vector>(datum)) hash = mix(hash + kGoldenGamma + std::bit_cast<Word>(element));
  return hash;
}

}  // namespace

void put_in_order(std::vector<Data>& rows, bool are_sorted_by_key) {
  for (auto begin = rows.begin(), end = begin; begin != rows.end(); begin = end) {
    end = std::find_if(begin, rows.end(), [&](const Data& row) {
      return are_sorted_by_key && std::is_neq(compare(row[0], begin->at(0)));
    });
    std::sort(begin, end, [](const Data& a, const Data& b) {
      return std::is_lt(std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(), compare));
    });
  }
}

std::uint64_t checksum_of(const Data& row) {
  std::uint64_t hash = 0;
  for (const Datum& datum : row) hash = mix(hash + word_of(datum));
  return hash;
}

Table table_of(const Schema& schema, const std::vector<Data>& rows) {
  Table table{{}, std::vector<std::vector<Cell>>(rows.size())};
  for (std::size_t field = 0; field < schema.size(); ++field) {
    const std::size_t first = table.columns.size();
    if (!schema[field].type.is(Element::kVector)) table.columns.push_back(schema[field].name);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      std::vector<Cell>& cells = table.rows[row];
      std::visit(
          [&]<typename T>(const T& value) {
            if constexpr (std::is_same_v<T, Vector>) {
              cells.insert(cells.end(), value.begin(), value.end());
            } else {
              cells.emplace_back(value);
            }
          },
          rows[row][field]);
      while (table.columns.size() < cells.size()) {
        table.columns.push_back(schema[field].name + "_" + std::to_string(table.columns.size() - first));
      }
    }
    for (std::vector<Cell>& cells : table.rows) cells.resize(table.columns.size());
  }
  return table;
}

}  // namespace farheap::dataflow
