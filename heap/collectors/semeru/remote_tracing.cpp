#include "heap/collectors/semeru/remote_tracing.h"

#include <cstring>

namespace farheap::semeru {
namespace {

using Stage = RegionTrace::Stage;

// On the wire: a region's number, top, and a humongous object's class and length; then its state and live bytes.
constexpr Bytes kDescriptorBytes = 24;
constexpr Bytes kResultBytes = 16;
constexpr std::uint64_t kLongestRest = 15;
/// A trace that finds less than this part of a region newly dead has found little. A link that it finds stale counts
/// as a small object, which may be dead in another region now.
constexpr Bytes kLittle = 16;
constexpr Bytes kSmallObject = 32;

}  // namespace

RemoteTracing::RemoteTracing(Gang& gang, Regions& regions, MemoryServers& servers, Links& links, Order order,
                             double most_live)
    : gang_(gang),
      regions_(regions),
      servers_(servers),
      links_(links),
      order_(order),
      most_live_bytes_(static_cast<Bytes>(most_live * static_cast<double>(regions.region_bytes()))),
      entries_(regions.size()) {}

bool RemoteTracing::is_at(const Region& region, Stage stage) const {
  const auto& trace = entries_[region.index].trace;
  return trace && trace->stage() == stage;
}

bool RemoteTracing::is_running() const {
  return std::any_of(regions_.begin(), regions_.end(), [this](const Region& region) {
    return is_at(region, Stage::kRunning) || is_at(region, Stage::kFinished);
  });
}

bool RemoteTracing::is_worth_tracing(ThreadContext& thread, const Region& region) const {
  const Entry& entry = entries_[region.index];
  if (!region.is_tenured() || (entry.trace && entry.trace->stage() != Stage::kSettled)) return false;
  // A humongous object lives or dies whole, so its trace only finds the links that its stores have made stale.
  if (region.role == g1::Role::kHumongous) {
    if (!links_.has_links_from(region)) return false;
  } else if (links_.has_losses(region) ||
             (entry.trace ? entry.trace->depends_on_held() : !links_.held(region).empty())) {
    return true;
  }
  bool changed = !entry.was_traced;
  for_each_page(region.space.used(), [&](PageNumber page) {
    thread.count(Op::kCompare);
    changed = changed || servers_.pager().is_dirty(page) || servers_.pager().has_far_writes(page);
  });
  return changed;
}

void RemoteTracing::add_held_entries(const Region& region) {
  if (region.role != g1::Role::kOld) return;
  for (const Reference& reference : links_.held(region)) entries_[region.index].trace->add_held_entry(reference.target);
  servers_.owe(MemoryServers::kCpu, servers_.owner_of(region), links_.held(region).size() * sizeof(Offset));
}

void RemoteTracing::forget_writes(const Region& region) {
  for_each_page(region.space.used(), [this](PageNumber page) { servers_.pager().forget_far_writes(page); });
}

void RemoteTracing::hand_over(const RegionList& list) {
  if (list.empty()) return;
  for (const Region* region : list) {
    std::erase(regions_.open, region);
    std::optional<Shape> humongous;
    if (region->role == g1::Role::kHumongous) humongous.emplace(gang_.worker(0).shape_of(region->humongous.begin));
    auto& trace = entries_[region->index].trace;
    trace = std::make_shared<RegionTrace>(servers_, regions_, *region, order_, most_live_bytes_, humongous);
    if (!humongous) links_.for_each_into(*region, [&](Reference link) { trace->add_link_entry(link.target); });
    add_held_entries(*region);
    trace->seal();
    links_.forget_losses(*region);
    servers_.owe(MemoryServers::kCpu, servers_.owner_of(*region), kDescriptorBytes);
  }
  servers_.write_back_and_send("hand over", list);
  for (const Region* region : list) {
    forget_writes(*region);
    servers_.post(servers_.owner_of(*region), "trace",
                  [trace = entries_[region->index].trace](FarWorker& worker) { trace->run(worker); });
  }
}

bool RemoteTracing::settle_finished() {
  ++rounds_;
  if (!is_running()) return false;
  std::vector<Bytes> results(servers_.count());
  for (const Region& region : regions_) {
    if (is_at(region, Stage::kRunning) || is_at(region, Stage::kFinished)) {
      results[servers_.owner_of(region)] += kResultBytes;
    }
  }
  servers_.read("read results", results);

  RegionList finished;
  std::vector<bool> knows_roles(servers_.count());
  for (Region& region : regions_) {
    if (!is_at(region, Stage::kFinished)) continue;
    finished.push_back(&region);
    add_held_entries(region);
    // A bit for each page says whether it was written, and a byte for each region whether it is tenured.
    const int owner = servers_.owner_of(region);
    const Bytes written_bits = align_up(regions_.region_bytes() / kPageBytes, 8) / 8;
    servers_.owe(MemoryServers::kCpu, owner,
                 kDescriptorBytes + written_bits + (knows_roles[owner] ? 0 : regions_.size()));
    knows_roles[owner] = true;
  }
  if (finished.empty()) return false;
  servers_.write_back_and_send("write back", finished);
  for (const Region* region : finished) {
    servers_.order(servers_.owner_of(*region), "settle", [this, region](FarWorker& worker) {
      RegionTrace& trace = *entries_[region->index].trace;
      entries_[region->index].lost_links = trace.settle(worker, links_);
      const bool sends_marks = region->role == g1::Role::kOld && trace.live_bytes() < region->live_bytes();
      const Bytes marks = sends_marks ? servers_.marks().bits_of(region->space.used()).size() : 0;
      servers_.owe(worker.server, MemoryServers::kCpu, kResultBytes + marks);
    });
  }
  servers_.await_orders();
  gang_.run("take results", [&](Worker& worker) {
    while (const auto index = gang_.claim(worker, finished.size())) take_result(worker, *finished[*index]);
  });
  return true;
}

void RemoteTracing::take_result(Worker& worker, Region& region) {
  Entry& entry = entries_[region.index];
  forget_writes(region);
  const Bytes live = entry.trace->live_bytes();
  const Bytes newly_dead =
      region.role == g1::Role::kOld ? region.live_bytes() - std::min(live, region.live_bytes()) : 0;
  const bool found_little =
      entry.was_traced && newly_dead + entry.lost_links * kSmallObject < regions_.region_bytes() / kLittle;
  entry.rest = found_little ? std::min(2 * entry.rest + 1, kLongestRest) : entry.rest / 4;
  entry.rests_until = rounds_ + entry.rest;
  entry.was_traced = true;
  traced_bytes_ += region.role == g1::Role::kOld ? live : region.space.used().size();
  if (newly_dead == 0) return;

  // The marks let the CPU server step over dead objects when it scans a card. They replace the old ones whole.
  const Range theirs = servers_.marks().bits_of(region.space.used());
  const Range ours = regions_.live().bits_of(region.space.used());
  gang_.heap().server().discard(ours);
  std::memcpy(worker.write(ours.begin, ours.size()), worker.machine().addresses().bytes() + theirs.begin, ours.size());
  region.judged_top = region.space.top();
  region.dead_bytes += newly_dead;
}

void RemoteTracing::note_link(Address target) {
  const Region& region = regions_.of(target);
  const auto& trace = entries_[region.index].trace;
  if (trace && trace->stage() != Stage::kSettled && region.role == g1::Role::kOld) trace->add_link_entry(target);
}

const RegionTrace* RemoteTracing::compactable(const Region& region) const {
  const auto& trace = entries_[region.index].trace;
  return is_at(region, Stage::kSettled) && !trace->moves().empty() ? trace.get() : nullptr;
}

void RemoteTracing::forget(const Region& region) {
  Entry& entry = entries_[region.index];
  if (entry.trace) entry.trace->cancel();
  entry = {};
}

void RemoteTracing::take_as_traced(const Region& region) {
  forget(region);
  forget_writes(region);
  entries_[region.index].was_traced = true;
}

}  // namespace farheap::semeru
