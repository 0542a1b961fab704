#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "tiers/address.h"

namespace farheap {

class Server;
class StoreFile;
class ThreadContext;

/// Asked before each flush and each fence. False leaves it out, and a crash never returns.
using StepGate = std::function<bool()>;

/// Addresses whose bytes can outlast a crash: NVM, or a file on the disk as its page cache shows it.
///
/// The arena holds what the processor sees, and the store what the medium holds. So the store has the old bytes of each
/// line that is not durable yet, and the access path needs no hook. A line moves from one to the other when the thread
/// that flushed it runs a fence, or by chance in a crash.
///
/// The addresses take up their tier's room only as they are used, and count in no tier's share.
class PersistenceDomain {
 public:
  /// Without a tier it is on the disk.
  PersistenceDomain(Server& server, std::optional<std::string> tier, Bytes capacity, Bytes alignment);
  PersistenceDomain(const PersistenceDomain&) = delete;
  PersistenceDomain& operator=(const PersistenceDomain&) = delete;
  ~PersistenceDomain();

  /// The machine has started. The range's first byte is the store's first.
  void attach(StoreFile& store, StepGate gate);
  /// Makes the range usable up to `end`, with what the store holds there. Throws OutOfMemory if the tier is full.
  void extend(Address end);

  /// On NVM a thread may also use its ordinary loads and stores.
  void write(ThreadContext& thread, Address address, std::string_view bytes);
  std::string_view read(ThreadContext& thread, Range range) const;
  /// Sends the range's lines towards the medium: CLWB, or the writes of an fsync.
  void flush(ThreadContext& thread, Range range);
  /// Waits until all that this thread has flushed is durable.
  void fence(ThreadContext& thread);
  /// Each line that is not durable reaches the medium with this chance. No thread may run afterwards.
  void lose_power(Random& random, double chance);

  /// Outside the model: what the processor sees, and what the medium holds.
  std::string_view visible(Range range) const { return {at(range.begin), range.size()}; }
  std::string_view durable(Range range) const;
  void poke(Address address, std::string_view bytes) { bytes.copy(at(address), bytes.size()); }

  Range range() const { return range_; }
  Bytes offset_of(Address address) const { return address - range_.begin; }
  Address address_at(Bytes offset) const { return range_.begin + offset; }
  StoreFile& store() const { return *store_; }

 private:
  struct Flushed {
    const ThreadContext* thread;
    Range lines;
  };

  char* at(Address address) const;

  Server& server_;
  std::optional<std::string> tier_;
  Range range_;
  Address end_;  // Of the usable part.
  StoreFile* store_ = nullptr;
  StepGate gate_;
  std::vector<Flushed> flushed_;
};

}  // namespace farheap
