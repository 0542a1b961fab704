#pragma once

#include "workloads/dataflow/engine/executor.h"

namespace farheap::dataflow {

/// UnsafeRows in Tungsten's pages, and an array with two words for each: a pointer and a tag. It serves as Spark's
/// BytesToBytesMap, where the tag is a hash, or as its UnsafeExternalSorter, where it is a prefix to sort by. The array
/// is never over half full, which leaves a map its free places and a radix sort its scratch space.
class PagedRows {
 public:
  enum class Use { kMap, kSorter };

  PagedRows(Task& task, const Step& step, MemoryMode mode, Use use);

  bool has_room(Bytes row_bytes) const { return has_place() && fits_page(row_bytes); }
  /// Makes room for one more row, or returns false if the manager refuses and there are rows to spill. A yield point,
  /// after which a map's places have changed.
  bool make_room(Bytes row_bytes);
  /// Needs room. A sorter's next place is its `size()`.
  void put(std::uint64_t place, std::string_view row, Word tag);
  /// Needs room, unless the length stays the same.
  void replace(std::uint64_t place, std::string_view row);

  /// Goes through a map's places for this hash until `matches(pointer)`, or up to a free one, whose pointer is 0.
  template <typename Matches>
  std::pair<std::uint64_t, Word> find(Word hash, Matches matches) {
    for (std::uint64_t place = hash, stride = 1;; place += stride++) {
      place &= capacity_ - 1;
      const Word pointer = pointer_at(place);
      m_.count(Op::kCompare);
      if (pointer == 0 || (tag_at(place) == hash && matches(pointer))) return {place, pointer};
    }
  }

  Word pointer_at(std::uint64_t place) { return array_->load(m_, place * kEntryBytes); }
  Word tag_at(std::uint64_t place) { return array_->load(m_, place * kEntryBytes + sizeof(Word)); }
  /// Good until the next access.
  std::string_view row(Word pointer);
  Word load(Word pointer, Bytes offset) { return page_of(pointer).load(m_, offset_of(pointer) + offset); }
  void store(Word pointer, Bytes offset, Word value) { page_of(pointer).store(m_, offset_of(pointer) + offset, value); }

  /// Moves a map's entries to the first `size()` places.
  void compact();
  /// Puts the first `size()` places in the order of their tags, or of their rows' keys.
  void sort_by_tag();
  void sort_by_key(const Schema& schema);
  std::uint64_t size() const { return size_; }
  /// Frees everything.
  void clear();

 private:
  class Ties;

  static constexpr Bytes kEntryBytes = 2 * sizeof(Word);
  /// A pointer is a page's number, then the offset of a row, which comes after a word with its length.
  static constexpr unsigned kOffsetBits = 51;

  bool has_place() const { return 2 * (size_ + 1) <= capacity_; }
  bool fits_page(Bytes row_bytes) const {
    return !pages_.empty() && used_ + sizeof(Word) + row_bytes <= pages_.back()->size();
  }
  const Page& page_of(Word pointer) const { return *pages_[pointer >> kOffsetBits]; }
  static Bytes offset_of(Word pointer) { return pointer & ((Word{1} << kOffsetBits) - 1); }
  void set_entry(std::uint64_t place, Word pointer, Word tag);
  Word write_row(std::string_view row);
  std::unique_ptr<Page> new_page(Bytes bytes);
  bool grow_array();

  Task& task_;
  Mutator& m_;
  const Step& step_;
  Use use_;
  Lease lease_;
  std::vector<std::unique_ptr<Page>> pages_;
  /// Of the last page.
  Bytes used_ = 0;
  std::unique_ptr<Page> array_;
  std::uint64_t capacity_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace farheap::dataflow
