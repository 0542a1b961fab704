#pragma once

#include <vector>

#include "heap/persistence/snapshot_area.h"

namespace farheap {

/// Keeps the old value of each word of a snapshot that is updated in place, so that recovery can put it back.
class UndoLog {
 public:
  /// It takes its first block now, for the next catalog to name.
  explicit UndoLog(SnapshotArea& area) : area_(area) { add_block(); }
  UndoLog(const UndoLog&) = delete;
  UndoLog& operator=(const UndoLog&) = delete;
  ~UndoLog();

  Bytes first_block() const { return area_.domain.offset_of(blocks_.front().begin); }
  /// That catalog has been committed.
  void belong_to(std::uint64_t catalog_checksum) { catalog_checksum_ = catalog_checksum; }
  /// For a store that has just been made, to words that were durable: takes it back until their old values are
  /// durable too. That is the order of a real log, whose barrier runs before the store.
  void save(ThreadContext& thread, Range stored);

  /// Puts a recovered snapshot's old values back, durably. A crash in the midst does no harm, as the log stays.
  static void roll_back(ThreadContext& thread, SnapshotArea& area, const store_format::Snapshot& snapshot);

 private:
  void add_block();
  void append(ThreadContext& thread, Address place, const store_format::LogEntry& entry);

  SnapshotArea& area_;
  std::vector<Range> blocks_;
  Address top_ = 0;
  std::uint64_t entries_ = 0;
  std::uint64_t catalog_checksum_ = 0;
};

}  // namespace farheap
