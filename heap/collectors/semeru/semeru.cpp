#include "heap/collectors/semeru/semeru.h"

#include "base/settings.h"
#include "heap/collectors/registry.h"

namespace farheap::semeru {
namespace {

using g1::real;
using g1::Role;

constexpr Bytes kDefaultRegions = 64;
/// However short free regions are, one that is more alive than this is not worth moving.
constexpr double kMostLive = 0.85;
// How many pauses before the young regions would have to shrink every region is traced, and fuller ones reclaimed.
constexpr double kPausesToTrace = 4;
constexpr double kPausesToReclaim = 2;
/// A pause that waits for the memory servers gives up after this many rounds that reclaim nothing.
constexpr int kFruitlessRounds = 3;
constexpr int kMostRounds = 16;

Heap& with_memory_servers(Heap& heap, const Settings& settings) {
  if (heap.machine().memory_server_count() > 0) return heap;
  throw Infeasible(settings.where,
                   "the collector semeru runs on memory servers, and this machine has none; choose one that has, "
                   "such as far-memory or semeru-paper");
}

Order read_order(const Settings& settings) {
  return settings.text("order") == "depth-first" ? Order::kDepthFirst : Order::kBreadthFirst;
}

bool much_less(std::size_t free_now, std::size_t free_before) { return 3 * free_now < 2 * free_before; }

}  // namespace

Semeru::Semeru(Heap& heap, Settings& settings, Settings& heap_settings)
    : RegionalCollector(with_memory_servers(heap, settings), settings, heap_settings,
                        heap_settings.unscaled_bytes("size") / kDefaultRegions, 0),
      servers_(gang(), regions()),
      links_(heap, regions(), servers_),
      tracing_(gang(), regions(), servers_, links_, read_order(settings),
               std::max(kMostLive, settings.real("live_threshold"))),
      reclaims_remotely_(settings.text("reclaim") == "remote"),
      hand_over_cached_(settings.real("hand_over_cached")),
      well_cached_(settings.real("well_cached")),
      live_threshold_(settings.real("live_threshold")),
      free_after_waiting_(regions().size()),
      free_after_full_(regions().size()) {}

void Semeru::start() {
  RegionalCollector::start();
  servers_.start();
  // The authors' rule, which keeps the young regions within the local cache.
  const Server& server = heap().server();
  const double local = real(server.usable_pages()) / real(server.reserved_bytes() / kPageBytes);
  young_regions_ = fixed_young_regions().value_or(regions().size() / (local < 0.305 ? 6 : local < 0.505 ? 4 : 3));
  size_young();
}

void Semeru::report(RunResult& result) const {
  RegionalCollector::report(result);
  add_to(result.figures["remote_traced_bytes"], tracing_.traced_bytes());
  add_to(result.figures["remote_compacted_regions"], compacted_regions_);
  add_to(result.figures["local_evacuated_regions"], evacuated_regions_);
}

void Semeru::note_from_tenured(ThreadContext& thread, Address slot, Address target) {
  links_.add(thread, MemoryServers::kCpu, {slot, target});
  tracing_.note_link(target);
}

void Semeru::note_from_young(Worker& worker, Address slot, Address target) { links_.hold(worker, {slot, target}); }

bool Semeru::must_collect_before(std::size_t count, Role role) {
  wanted_humongous_ = role == Role::kHumongous ? count : 0;
  const std::size_t young = regions().young_count();
  return young > 0 && real(regions().free_count()) < real(count) + std::min(1.0, survival_.value()) * real(young);
}

void Semeru::on_humongous(Region& first) {
  humongous_growth_ += align_up(first.humongous.size(), regions().region_bytes());
  wanted_humongous_ = 0;
}

void Semeru::on_free(Region& region) {
  tracing_.forget(region);
  links_.drop_from(region);
  links_.drop_into(region);
  heap().server().discard(region.space.range());
}

double Semeru::regions_needed_for(double pauses) const {
  return real(young_regions_ + reserve_regions()) + pauses * std::max(1.0, growth_.value());
}

bool Semeru::is_short() const { return 2 * spare_regions() < young_regions_; }

bool Semeru::has_room_for_humongous() const {
  return wanted_humongous_ == 0 || regions().find_run(wanted_humongous_) != 0;
}

void Semeru::size_young() {
  const double fitting = real(regions().free_count()) / (1 + std::min(1.0, survival_.value()));
  set_young_target(std::min(young_regions_, regions().survivors().size() + static_cast<std::size_t>(fitting)), 1);
}

void Semeru::collect(Effort effort, const std::string& cause) {
  gang().forget_core_caches();
  if (effort != Effort::kUsual) return collect_fully(effort, cause);
  collect_young(cause);
  const std::size_t left = regions().free_count();
  if (left == 0 || !has_room_for_humongous() || (is_short() && much_less(left, free_after_waiting_))) {
    heap().pause(PauseKind::kOther, "Wait For Memory Servers", [this] { wait_for_memory_servers(); });
    free_after_waiting_ = regions().free_count();
    if (free_after_waiting_ == 0 || (is_short() && much_less(free_after_waiting_, free_after_full_))) {
      collect_fully(Effort::kFull, cause);
    }
  }
  free_after_waiting_ = std::max(free_after_waiting_, regions().free_count());
  free_after_full_ = std::max(free_after_full_, regions().free_count());
  size_young();
}

void Semeru::collect_young(const std::string& cause) {
  const Victims victims = std::exchange(victims_, {});
  const bool mixed = !victims.local.empty() || !victims.remote.empty();
  heap().pause(mixed ? PauseKind::kMixed : PauseKind::kYoung, cause, [&] {
    evacuate_and_compact(victims);
    take_stock();
    look_ahead();
  });
}

void Semeru::evacuate_and_compact(const Victims& victims) {
  const Bytes young_bytes = regions().young_count() * regions().region_bytes();
  links_.forget_held();
  RemoteCompaction compaction = prepare_compaction(victims.remote);
  g1::EvacuationPlan plan = plan_local_evacuation(victims.local);
  plan.leaving = compaction.sources();
  plan.hand_over = [&] { compaction.begin(); };
  const g1::EvacuationResult result = evacuate_young(plan);
  finish_compaction(compaction);

  tune_refinement(result);
  pauses_without_promotion_ = result.copied_to_old > 0 ? 0 : pauses_without_promotion_ + 1;
  const Bytes failed = result.failed.size() * regions().region_bytes();
  if (young_bytes > 0) survival_.add(real(result.promoted + result.copied_to_survivors + failed) / real(young_bytes));
  growth_.add(real(result.promoted + failed + std::exchange(humongous_growth_, 0)) / real(regions().region_bytes()));
}

g1::EvacuationPlan Semeru::plan_local_evacuation(const RegionList& list) {
  g1::EvacuationPlan plan{list};
  if (list.empty()) return plan;
  std::vector<Bytes> card_bytes(servers_.count());
  for (const Region* region : list) {
    links_.for_each_into(*region, [&](Reference link) {
      const g1::Card card = card_log().card_of(link.slot);
      if (!plan.cards.empty() && plan.cards.back() == card) return;
      plan.cards.push_back(card);
      card_bytes[servers_.owner_of(*region)] += sizeof card;
    });
  }
  servers_.read("read links", card_bytes);
  // The evacuation finds again all that are still of use, also where it fails.
  for (const Region* region : list) {
    tracing_.forget(*region);
    links_.drop_from(*region);
    links_.drop_into(*region);
  }
  evacuated_regions_ += list.size();
  return plan;
}

RemoteCompaction Semeru::prepare_compaction(const RegionList& list) {
  return {gang(), regions(), card_log(), servers_, links_, tracing_, list};
}

void Semeru::finish_compaction(RemoteCompaction& compaction) {
  compaction.omits_invalidation = omits_invalidation_;
  compaction.finish();
  RegionList emptied;
  for (Region* region : compaction.sources()) {
    if (region->space.used().empty()) {
      emptied.push_back(region);
      continue;
    }
    tracing_.take_as_traced(*region);
    heap().server().discard({region->space.top(), region->space.range().end});
    if (region->space.free_bytes() > regions().region_bytes() / 8)
      regions().open.insert(regions().open.begin(), region);
  }
  compacted_regions_ += compaction.sources().size();
  free_regions(emptied);
}

/// Has the finished traces settled, and frees the regions that nothing refers to.
void Semeru::take_stock() {
  if (tracing_.settle_finished()) count_cycle();
  while (true) {
    RegionList dead;
    for (Region& region : regions()) {
      const Region& first = region.role == Role::kHumongous ? regions().of(region.humongous.begin) : region;
      if (region.is_tenured() && !links_.is_referred_to(first)) dead.push_back(&region);
    }
    if (dead.empty()) return;
    free_regions(dead);
  }
}

void Semeru::look_ahead() {
  victims_ = choose_victims(true);
  hand_over(false);
}

void Semeru::hand_over(bool everything) {
  std::vector<bool> spared(regions().size());
  for (const Region* region : victims_.local) spared[region->index] = true;
  for (const Region* region : victims_.remote) spared[region->index] = true;
  if (!everything && !regions().open.empty()) {
    // Handing over the region that promotions go to would waste the rest of it, unless they have ceased.
    const Region& open = *regions().open.back();
    if (pauses_without_promotion_ < kPausesToTrace) spared[open.index] = true;
  }
  const bool pressed = real(regions().free_count()) < regions_needed_for(kPausesToTrace);
  const bool lets_rest = !everything && spare_regions() >= young_regions_;

  RegionList list;
  gang().run_alone("choose regions", [&](Worker& worker) {
    for (Region& region : regions()) {
      if (spared[region.index] || (lets_rest && tracing_.is_resting(region))) continue;
      if (!tracing_.is_worth_tracing(worker, region)) continue;
      if (everything || pressed || cached_share(region, false) <= hand_over_cached_) list.push_back(&region);
    }
  });
  tracing_.hand_over(list);
}

/// `with_referrers` counts the pages that point into it too, since its evacuation must write to them.
double Semeru::cached_share(const Region& region, bool with_referrers) {
  double pages = 0;
  double cached = 0;
  PageNumber last = 0;
  const auto count = [&](PageNumber page) {
    if (page == std::exchange(last, page)) return;
    gang().worker(0).count(Op::kCompare);
    ++pages;
    if (servers_.pager().is_cached(page)) ++cached;
  };
  for_each_page(region.space.used(), count);
  if (with_referrers && cached > well_cached_ * pages) {
    links_.for_each_into(region, [&](Reference link) { count(page_of(link.slot)); });
  }
  return cached / std::max(pages, 1.0);
}

Semeru::Victims Semeru::choose_victims(bool may_evacuate) {
  RegionList traced;
  for (Region& region : regions()) {
    if (tracing_.compactable(region) != nullptr) traced.push_back(&region);
  }
  std::stable_sort(traced.begin(), traced.end(),
                   [](const Region* a, const Region* b) { return a->live_bytes() < b->live_bytes(); });

  const double free = real(regions().free_count());
  const bool pressed = free < regions_needed_for(kPausesToReclaim) || !has_room_for_humongous();
  double missing = pressed && reclaims_remotely_ ? regions_needed_for(kPausesToTrace) - free : 0;
  if (!has_room_for_humongous() && reclaims_remotely_) missing = real(regions().size());
  // An evacuation needs free regions to copy into, which a compaction does not.
  double room = may_evacuate ? std::min(free, real(reserve_regions())) / 2 : 0;
  Victims victims;
  RegionList remote;
  for (Region* region : traced) {
    const double live = real(region->live_bytes()) / real(regions().region_bytes());
    if (live >= live_threshold_ && missing <= 0) break;
    if (live <= room && cached_share(*region, reclaims_remotely_) > well_cached_) {
      victims.local.push_back(region);
      room -= live;
    } else if (reclaims_remotely_) {
      remote.push_back(region);
    }
    missing -= 1 - live;
  }
  victims.remote = worth_compacting(remote, servers_);
  return victims;
}

/// Garbage that other garbage points at comes to light one region further with each round of traces.
void Semeru::wait_for_memory_servers() {
  const auto tenured_live_bytes = [this] {
    Bytes bytes = 0;
    for (const Region& region : regions()) bytes += region.is_tenured() ? region.live_bytes() : 0;
    return bytes;
  };
  victims_ = {};
  for (int round = 0, fruitless = 0; round < kMostRounds && fruitless < kFruitlessRounds; ++round) {
    const Bytes before = tenured_live_bytes();
    servers_.await_posts();
    take_stock();
    RemoteCompaction compaction = prepare_compaction(choose_victims(false).remote);
    compaction.begin();
    finish_compaction(compaction);
    if (spare_regions() >= young_regions_ && has_room_for_humongous()) break;
    fruitless = tenured_live_bytes() + regions().region_bytes() / 2 < before ? 0 : fruitless + 1;
    hand_over(true);
    if (!tracing_.is_running()) break;
  }
  look_ahead();
}

/// The last resort, and the only way in which a dead cycle that spans regions is found.
void Semeru::collect_fully(Effort effort, const std::string& cause) {
  heap().pause(PauseKind::kFull, cause, [&] {
    victims_ = {};
    links_.forget_held();
    for (const Region& region : regions()) {
      tracing_.forget(region);
      links_.drop_from(region);
    }
    collect_all(effort, [this](Worker& worker, Address slot, Address target) {
      if (regions().contains(target)) links_.add(worker, MemoryServers::kCpu, {slot, target});
    });
    for (const Region& region : regions()) {
      if (region.is_tenured()) heap().server().discard({region.space.top(), region.space.range().end});
    }
    servers_.write_back_and_send("send links", {});
  });
  free_after_waiting_ = free_after_full_ = regions().free_count();
  size_young();
}

}  // namespace farheap::semeru

namespace farheap {

CollectorChoice semeru_choice() {
  Parameters parameters = g1::regional_parameters("1/64 of the heap, up to 512MiB", "3");
  parameters.insert(parameters.end(),
                    {{"reclaim",
                      Kind::kChoice,
                      "remote",
                      "",
                      "",
                      "Who reclaims old regions: the memory servers too, as in the paper, or the CPU server alone, as "
                      "in the released code",
                      {"remote", "local"}},
                     {"order",
                      Kind::kChoice,
                      "depth-first",
                      "",
                      "",
                      "The order in which a memory server visits objects, and lays them out",
                      {"depth-first", "breadth-first"}},
                     {"hand_over_cached", Kind::kShare, "25%", "0%", "100%",
                      "A region that is more cached than this is traced only when free regions run short"},
                     {"well_cached", Kind::kShare, "75%", "0%", "100%",
                      "The CPU server evacuates a region that is more cached than this"},
                     {"live_threshold", Kind::kShare, "30%", "0%", "100%",
                      "A region that is less alive is reclaimed at once; with reclaim: remote, fuller ones are when "
                      "free regions run short"}});
  return {"semeru", "Semeru: memory servers trace and compact the old regions that they hold", parameters,
          make_collector<semeru::Semeru>};
}

}  // namespace farheap
