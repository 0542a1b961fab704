#pragma once

#include "heap/collectors/g1/forecast.h"
#include "heap/collectors/g1/regional_collector.h"
#include "heap/collectors/semeru/remote_compaction.h"

namespace farheap::semeru {

/// Semeru (Wang et al., OSDI 2020): G1's young pauses on the CPU server, while the memory servers trace and compact
/// the old regions that they hold. This class is its policy. docs/semeru.md lists the departures.
class Semeru : public g1::RegionalCollector {
 public:
  Semeru(Heap& heap, Settings& settings, Settings& heap_settings);

  void start() override;
  void collect(Effort effort, const std::string& cause) override;
  void report(RunResult& result) const override;

  // Each breaks the protocol, so that tests can show that the verifier notices.
  void omit_write_back() { servers_.omits_write_back = true; }
  void omit_invalidation() { omits_invalidation_ = true; }

 private:
  /// The old regions that the next pause reclaims.
  struct Victims {
    RegionList local;
    RegionList remote;
  };

  void note_from_tenured(ThreadContext& thread, Address slot, Address target) override;
  void note_from_young(Worker& worker, Address slot, Address target) override;
  bool must_collect_before(std::size_t count, g1::Role role) override;
  void on_humongous(Region& first) override;
  void on_free(Region& region) override;

  void collect_young(const std::string& cause);
  void evacuate_and_compact(const Victims& victims);
  g1::EvacuationPlan plan_local_evacuation(const RegionList& list);
  RemoteCompaction prepare_compaction(const RegionList& list);
  void finish_compaction(RemoteCompaction& compaction);
  void take_stock();
  void look_ahead();
  void hand_over(bool everything);
  Victims choose_victims(bool may_evacuate);
  double cached_share(const Region& region, bool with_referrers);
  void wait_for_memory_servers();
  void collect_fully(Effort effort, const std::string& cause);

  /// The free regions that would last for this many more pauses.
  double regions_needed_for(double pauses) const;
  bool is_short() const;
  bool has_room_for_humongous() const;
  void size_young();

  MemoryServers servers_;
  Links links_;
  RemoteTracing tracing_;
  bool reclaims_remotely_;
  double hand_over_cached_;
  double well_cached_;
  double live_threshold_;

  std::size_t young_regions_ = 1;
  /// What a pause copies as a share of the young regions, and the regions that become tenured from one to the next.
  g1::Forecast survival_{0.2};
  g1::Forecast growth_;
  int pauses_without_promotion_ = 0;
  Bytes humongous_growth_ = 0;
  std::size_t wanted_humongous_ = 0;
  Victims victims_;
  // Each costly remedy is tried again only when a good part of what it left free is gone.
  std::size_t free_after_waiting_;
  std::size_t free_after_full_;

  std::uint64_t compacted_regions_ = 0;
  std::uint64_t evacuated_regions_ = 0;
  bool omits_invalidation_ = false;
};

}  // namespace farheap::semeru
