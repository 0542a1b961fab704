#pragma once

#include <compare>

#include "workloads/dataflow/records/keys.h"
#include "workloads/dataflow/records/serializer.h"

namespace farheap::dataflow {

/// The null bits that come before the slots of so many fields.
constexpr std::size_t null_bytes(std::size_t fields) { return (fields + 63) / 64 * sizeof(Word); }
constexpr std::size_t slot_offset(std::size_t fields, std::size_t field) {
  return null_bytes(fields) + field * sizeof(Word);
}

/// Appends an UnsafeRow to `out`: null bits, a word for each field, then the fields that are longer, each padded to
/// whole words. An UnsafeArrayData is the same after a word with its length.
class UnsafeWriter {
 public:
  UnsafeWriter(Chunk& out, std::size_t fields, bool is_array = false);

  void set_null(std::size_t field);
  void set_int(std::size_t field, std::int32_t value) { set_word(field, static_cast<std::uint32_t>(value)); }
  void set_word(std::size_t field, Word value) {
    std::memcpy(&out_[slots_ + field * sizeof(Word)], &value, sizeof value);
  }
  void set_bytes(std::size_t field, std::string_view bytes);
  /// Makes all that has been appended since `begin` the field's value.
  void set_appended(std::size_t field, std::size_t begin);

 private:
  Chunk& out_;
  std::size_t start_;
  std::size_t nulls_;
  std::size_t slots_;
};

/// The record's row: the one that it was read from, or a new one in `scratch`. No yield point.
std::string_view pack(Objects& objects, const Record& record, Chunk& scratch);
/// Reads the first `fields` fields. `row` is not in the heap.
void unpack(Objects& objects, std::string_view row, std::size_t fields, Record& record);
std::strong_ordering compare_packed(const Schema& schema, std::string_view a, std::string_view b, Key key);
Word packed_prefix(const Schema& schema, std::string_view row, Key key);

/// Appends a row as Spark's UnsafeRowSerializer does: its length, then its bytes as they are.
void put_row(Chunk& out, std::string_view row);
std::unique_ptr<Serializer> make_row_serializer();

}  // namespace farheap::dataflow
