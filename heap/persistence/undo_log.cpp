#include "heap/persistence/undo_log.h"

#include <algorithm>

#include "heap/classes.h"
#include "tiers/thread_context.h"

namespace farheap {

using store_format::kLogBlockBytes;
using store_format::kLogEntryBytes;

UndoLog::~UndoLog() {
  for (const Range block : blocks_) area_.release(block);
}

void UndoLog::add_block() { top_ = blocks_.emplace_back(area_.allocate(kLogBlockBytes)).begin; }

void UndoLog::append(ThreadContext& thread, Address place, const store_format::LogEntry& entry) {
  area_.domain.write(thread, place, encode(entry, entries_++, catalog_checksum_));
  area_.domain.flush(thread, {place, place + kLogEntryBytes});
}

void UndoLog::save(ThreadContext& thread, Range stored) {
  PersistenceDomain& domain = area_.domain;
  const Range words{align_down(stored.begin, kWordBytes), align_up(stored.end, kWordBytes)};
  const std::string updated(domain.visible(words));
  domain.poke(words.begin, domain.durable(words));
  for (Address word = words.begin; word < words.end; word += kWordBytes) {
    if (const Address last = top_; last + kLogEntryBytes == blocks_.back().end) {
      add_block();
      append(thread, last, {0, domain.offset_of(top_)});
    }
    append(thread, top_, {domain.offset_of(word), thread.load<std::uint64_t>(word)});
    top_ += kLogEntryBytes;
  }
  domain.fence(thread);
  domain.poke(words.begin, updated);
}

void UndoLog::roll_back(ThreadContext& thread, SnapshotArea& area, const store_format::Snapshot& snapshot) {
  Bytes unread = (snapshot.undo.size() + snapshot.log_blocks.size()) * kLogEntryBytes;
  for (const Bytes block : snapshot.log_blocks) {
    unread -= area.domain.read(thread, area.range_at(block, std::min(unread, kLogBlockBytes))).size();
  }
  for (auto entry = snapshot.undo.rbegin(); entry != snapshot.undo.rend(); ++entry) {
    const Range word = area.range_at(entry->offset, kWordBytes);
    thread.store(word.begin, entry->value);
    area.domain.flush(thread, word);
  }
  area.domain.fence(thread);
}

}  // namespace farheap
