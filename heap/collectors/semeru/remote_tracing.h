#pragma once

#include <memory>
#include <vector>

#include "heap/collectors/semeru/region_trace.h"

namespace farheap::semeru {

/// The CPU server's side of tracing: it hands regions over, and has the finished traces settled. All of it happens in
/// a pause, after the evacuation, when the links and the held references are complete.
class RemoteTracing {
 public:
  /// A region that is more alive than `most_live` will not be compacted, and needs no new addresses.
  RemoteTracing(Gang& gang, Regions& regions, MemoryServers& servers, Links& links, Order order, double most_live);

  /// Whether a new trace might find more garbage in it than the last, and none is under way.
  bool is_worth_tracing(ThreadContext& thread, const Region& region) const;
  /// A region whose last traces found little is left alone for longer and longer.
  bool is_resting(const Region& region) const { return rounds_ < entries_[region.index].rests_until; }
  void hand_over(const RegionList& list);
  /// False if no trace had finished.
  bool settle_finished();
  bool is_running() const;

  void note_link(Address target);
  /// The settled trace of an old region that could be compacted, or null.
  const RegionTrace* compactable(const Region& region) const;
  void forget(const Region& region);
  /// For a region whose objects are all known to be alive, and that the CPU server has not changed since.
  void take_as_traced(const Region& region);

  Bytes traced_bytes() const { return traced_bytes_; }

 private:
  struct Entry {
    /// A memory server's job shares it, since a cancelled trace may still be in the middle of a step.
    std::shared_ptr<RegionTrace> trace;
    bool was_traced = false;
    std::size_t lost_links = 0;
    std::uint64_t rest = 0;
    std::uint64_t rests_until = 0;
  };

  bool is_at(const Region& region, RegionTrace::Stage stage) const;
  void add_held_entries(const Region& region);
  void forget_writes(const Region& region);
  void take_result(Worker& worker, Region& region);

  Gang& gang_;
  Regions& regions_;
  MemoryServers& servers_;
  Links& links_;
  Order order_;
  Bytes most_live_bytes_;
  std::vector<Entry> entries_;
  std::uint64_t rounds_ = 0;
  Bytes traced_bytes_ = 0;
};

}  // namespace farheap::semeru
