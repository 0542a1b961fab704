#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "heap/collectors/g1/regions.h"
#include "tiers/far_context.h"

namespace farheap::semeru {

using g1::Region;
using g1::RegionList;
using g1::Regions;

class MemoryServers;

/// One core of a memory server.
class FarWorker : public ObjectAccess<FarContext> {
 public:
  FarWorker(MemoryServers& servers, int server_index);

  /// A yield point. Work beside the program gives way here to what a pause is waiting for.
  void pace() {
    if (work() >= quantum_) [[unlikely]]
      yield();
  }

  const int server;

 private:
  friend class MemoryServers;

  void yield();

  MemoryServers& servers_;
  std::uint64_t quantum_;
  bool in_pause_ = false;
  Seconds booked_time_ = 0;
};

/// One heap's threads on the memory servers, the memory that they keep for themselves, and the messages between all
/// the servers. Messages are gathered, and each server sends its own together at the end of a step.
class MemoryServers {
 public:
  using Job = std::function<void(FarWorker&)>;

  /// Stands for the CPU server among the memory servers' numbers.
  static constexpr int kCpu = -1;

  /// What a server keeps for each of its regions, beside the marks. The contents are on the host so that they can grow.
  enum Table { kQueue, kEntries, kMoves, kExits, kLinks, kForwarding, kScratch, kTableCount };

  MemoryServers(Gang& gang, Regions& regions);
  MemoryServers(const MemoryServers&) = delete;
  MemoryServers& operator=(const MemoryServers&) = delete;
  ~MemoryServers();

  void start();

  int count() const { return static_cast<int>(servers_.size()); }
  int owner_of(Address address) const { return heap_.machine().memory_server_of(address); }
  int owner_of(const Region& region) const { return owner_of(region.bottom()); }
  Pager& pager() const { return *heap_.server().pager(); }
  const MarkBitmap& marks() const { return marks_; }
  /// Where the byte at `offset` of that table lies in its server's own memory.
  Address place_of(const Region& region, Table table, Bytes offset) const {
    return own_memory_.begin + ((region.index * kTableCount + table) << regions_.shift()) +
           (offset & (regions_.region_bytes() - 1));
  }

  /// Adds to what `from` sends next.
  void owe(int from, int to, Bytes bytes) { outboxes_[from + 1][to + 1] += bytes; }
  /// Writes the dirty pages of these regions back, and then sends what the CPU server owes.
  void write_back_and_send(const std::string& phase, const RegionList& regions);
  /// A one-sided read, by the CPU server, of that many bytes from each memory server.
  void read(const std::string& phase, const std::vector<Bytes>& bytes);

  /// Queues work that goes on beside the program.
  void post(int server, const char* phase, Job job) { add(server, phase, true, std::move(job)); }
  /// Queues work that the pause under way will wait for. The server tells the CPU server when it has done all of it.
  void order(int server, const char* phase, Job job) { add(server, phase, false, std::move(job)); }
  void await_orders() { await(orders_); }
  void await_posts() { await(posts_); }

  /// For tests of the verifier.
  bool omits_write_back = false;

 private:
  friend class FarWorker;

  /// A server's jobs of one kind. They share a phase record for as long as any is unfinished.
  struct Backlog {
    std::deque<Job> jobs;
    int unfinished = 0;
    std::size_t record = 0;
  };

  struct ServerState {
    WaitQueue idle;
    Backlog orders{};
    Backlog posts{};
  };

  int host_of(int server) const;
  void add(int server, const char* phase, bool concurrent, Job job);
  void serve(FarWorker& worker);
  void run_next(FarWorker& worker, bool concurrent);
  void advance(FarWorker& worker);
  void send_owed(ThreadContext& thread, int from);
  void await(const int& unfinished);

  Gang& gang_;
  Heap& heap_;
  Regions& regions_;
  Range own_memory_;
  MarkBitmap marks_;
  std::vector<ServerState> servers_;
  std::vector<std::unique_ptr<FarWorker>> workers_;
  std::vector<std::vector<Bytes>> outboxes_;
  int orders_ = 0;
  int posts_ = 0;
  WaitQueue cpu_;
};

/// Visits the pages that hold the range.
template <typename Visit>
void for_each_page(Range range, Visit visit) {
  for (Address at = align_down(range.begin, kPageBytes); at < range.end; at += kPageBytes) visit(page_of(at));
}

}  // namespace farheap::semeru
