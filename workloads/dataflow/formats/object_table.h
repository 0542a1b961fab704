#pragma once

#include "workloads/dataflow/engine/executor.h"

namespace farheap::dataflow {

/// Keys and values side by side in one `Object[]`, with the execution memory that they take. It serves as Spark's
/// AppendOnlyMap (`find`, `put`), or as its PartitionedPairBuffer (`append`).
class ObjectTable {
 public:
  /// `schema` is that of the records which give the keys. Before a shuffle, Spark keys by (partition, key).
  ObjectTable(Task& task, const Step& step, const Schema& schema, bool keys_have_partition = false);

  /// The object that stands for the record's key. A yield point.
  Ref new_key(const Record& record);
  /// The place of the record's key, or the free place where it belongs.
  std::uint32_t find(const Record& record);
  /// Warms the host's caches for finding these keys. It is outside the model.
  void expect(std::span<const Word> keys) const;
  bool is_taken(std::uint32_t place) { return static_cast<bool>(key_at(place)); }
  /// Fills a free place. The table may then grow: a yield point, after which places have changed.
  void put(std::uint32_t place, Ref key, Ref value);
  void append(Ref key, Ref value);

  Ref value_at(std::uint32_t place) { return m_.ref_element(array_.get(m_), 2 * place + 1); }
  void set_value(std::uint32_t place, Ref value) { m_.set_ref_element(array_.get(m_), 2 * place + 1, value); }
  /// Fills in the key's fields.
  void open_key(std::uint32_t place, Record& record) { open(key_at(place), record); }
  /// Moves `place` to the first one that is taken from there on. At the end it lets go of everything.
  bool seek(std::uint32_t& place);

  /// Notes that the entries have grown. False if the memory manager refuses, so that the table must spill.
  bool hold(Bytes more) {
    entry_bytes_ += more;
    const Bytes bytes = entry_bytes_ + objects_.jvm.references.bytes(2 * capacity_);
    // Spark asks for twice what it has.
    return bytes <= lease_.bytes() || lease_.grow_to(task_, 2 * bytes);
  }
  Bytes key_bytes(const Record& record);
  /// Moves the entries to the front, in key order. After that, nothing can be found.
  void sort();
  /// Starts again, empty.
  void reset();

 private:
  class Sorting;

  Ref key_at(std::uint32_t place) { return m_.ref_element(array_.get(m_), 2 * place); }
  void set_entry(std::uint32_t place, Ref key, Ref value);
  void open(Ref key, Record& record);
  std::uint32_t home_of(const Record& record);
  Ref new_array(std::uint64_t capacity);
  void rehash();

  // These only speed up the host.
  Address entry_address(Ref array, std::uint32_t place) const;
  Address peek_key(Address entry) const;
  void warm_entry(Address entry) const;
  void warm_walk(Ref array, std::uint32_t place, std::uint32_t end) const;

  Task& task_;
  Mutator& m_;
  Objects& objects_;
  const Step& step_;
  bool keys_have_partition_;
  Lease lease_;
  Root array_;
  Record probe_;
  std::uint32_t capacity_ = 0;
  std::uint32_t size_ = 0;
  Bytes entry_bytes_ = 0;
};

}  // namespace farheap::dataflow
