#pragma once

#include <memory>
#include <vector>

#include "heap/collectors/g1/card_log.h"
#include "heap/collectors/semeru/remote_tracing.h"

namespace farheap::semeru {

/// Leaves out the regions of each memory server that would gain too little by compacting its share of the list.
RegionList worth_compacting(RegionList list, const MemoryServers& servers);

/// One pause's compaction by the memory servers. Each packs its sources' live objects into the first of them, in the
/// order that their traces worked out. Then the servers send each other the rows of their forwarding tables that they
/// need, and each repairs the slots that it holds.
class RemoteCompaction {
 public:
  RemoteCompaction(Gang& gang, Regions& regions, g1::CardLog& log, MemoryServers& servers, Links& links,
                   const RemoteTracing& tracing, RegionList sources);
  ~RemoteCompaction();

  const RegionList& sources() const { return sources_; }
  /// No card of the sources is dirty, and the CPU server stays out of them from here on.
  void begin();
  /// Once any evacuation is over. The sources that are empty afterwards are for the caller to free.
  void finish();

  /// For tests of the verifier.
  bool omits_invalidation = false;

 private:
  struct Part;

  void compact(FarWorker& worker, Part& part);
  void gather(FarWorker& worker, Part& part, std::vector<std::byte>& scratch);
  void put(FarWorker& worker, const Part& part, Range objects, const std::vector<std::byte>& scratch, Bytes from);
  void adjust(FarWorker& worker, Part& part, Range objects);
  void drop_stale_pages(Worker& worker);
  void exchange_tables();
  void repair_remotely();
  void repair(FarWorker& worker, const Region& region, std::vector<Address>& slots);
  void repair_locally(Worker& worker);
  template <typename Access>
  void repair_slot(Access& access, int server, Address slot);
  /// Null unless the address lay in one of the sources.
  Part* part_of(Address address) const;

  Gang& gang_;
  Regions& regions_;
  g1::CardLog& log_;
  MemoryServers& servers_;
  Links& links_;
  RegionList sources_;
  std::vector<std::unique_ptr<Part>> parts_;  // By region.
  /// By the region that they lie in now: the slots that may point at an object that has moved.
  std::vector<std::vector<Address>> stale_slots_;
  /// Those of them that are the CPU server's to repair, since it has their pages.
  std::vector<Address> cached_slots_;
  std::vector<Address> slots_to_young_;
  WaitQueue gathered_;
};

}  // namespace farheap::semeru
