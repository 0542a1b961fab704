#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/units.h"
#include "tiers/operations.h"

namespace farheap {

/// How a miss overlaps with others. Only the access path and shared routines choose one.
enum Overlap : std::uint8_t { kDependent, kIndependent, kStreamed, kOverlapCount };

using LinesByOverlap = std::array<std::uint64_t, kOverlapCount>;

/// Traffic to one memory node: one tier at one socket.
struct NodeCounts {
  LinesByOverlap misses{};
  std::uint64_t units_read = 0;       ///< Transfer units behind those misses.
  std::uint64_t unawaited_reads = 0;  ///< Lines that a memory controller read for itself.
  std::uint64_t write_backs = 0;      ///< Dirty lines that a cache evicted.
  std::uint64_t direct_writes = 0;    ///< Lines sent by a flush or a non-temporal store.
  std::uint64_t units_written = 0;    ///< Transfer units behind those direct writes.
  std::uint64_t fences = 0;           ///< Waits until the device has accepted such writes.
  std::uint64_t pages_read = 0;       ///< Whole pages that the OS or a network card moved.
  std::uint64_t pages_written = 0;
};

/// Paging to one memory server.
struct FarCounts {
  std::uint64_t faults = 0;
  std::uint64_t pages_in = 0;  ///< Readahead included.
  std::uint64_t pages_out = 0;
};

struct PagingCounts {
  std::uint64_t readahead_hits = 0;
  std::uint64_t clean_evictions = 0;
  std::uint64_t dirty_evictions = 0;
  Seconds arrival_wait = 0;  ///< For pages that were already on their way.
};

struct DiskCounts {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::uint64_t faults = 0;  ///< Reads that a page fault made.
  Bytes bytes_read = 0;
  Bytes bytes_written = 0;
};

/// Bytes that cross the network between two hosts, as `Machine::hosts` numbers them.
struct Transfer {
  int from = 0;
  int to = 0;
  Bytes bytes = 0;
};

/// What one thread has done in its current quantum. It holds counts; `price` turns them into time.
struct Ledger {
  std::array<std::uint64_t, kOpCount> operations{};
  LinesByOverlap cache_hits{};
  std::vector<NodeCounts> nodes;
  std::vector<FarCounts> memory_servers;
  PagingCounts paging;
  DiskCounts disk;
  std::vector<Transfer> messages;

  std::uint64_t& operator[](Op op) { return operations[static_cast<std::size_t>(op)]; }
  std::uint64_t operator[](Op op) const { return operations[static_cast<std::size_t>(op)]; }

  void clear() {
    operations = {};
    cache_hits = {};
    for (NodeCounts& node : nodes) node = {};
    for (FarCounts& server : memory_servers) server = {};
    paging = {};
    disk = {};
    messages.clear();
  }
};

}  // namespace farheap
