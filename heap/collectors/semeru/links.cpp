#include "heap/collectors/semeru/links.h"

namespace farheap::semeru {
namespace {

/// What the CPU server is told when two regions have no more links.
constexpr Bytes kPairBytes = 8;

}  // namespace

Links::Links(Heap& heap, Regions& regions, MemoryServers& servers)
    : regions_(regions),
      servers_(servers),
      entries_(regions.size()),
      outbox_(heap.reserve_table(heap.range().size() / 1024)) {}

bool Links::leaves(const Region& source, Address target) const {
  return !source.space.range().contains(target) && target != source.humongous.begin;
}

std::uint64_t Links::encode(Reference reference) const {
  const Bytes offsets = regions_.region_bytes() - 1;
  return (reference.slot & offsets) << 32 | (reference.target & offsets);
}

void Links::touch_outbox(ThreadContext& thread, Bytes bytes) {
  thread.count(Op::kQueue);
  thread.touch_to_write(outbox_.begin + outbox_used_ % outbox_.size());
  outbox_used_ += bytes;
}

void Links::add(ThreadContext& thread, int from, Reference reference) {
  const Region& source = regions_.of(reference.slot);
  if (!leaves(source, reference.target)) return;
  const Region& target = regions_.of(reference.target);
  thread.count(Op::kHash);
  if (from == MemoryServers::kCpu) {
    touch_outbox(thread, kLinkBytes);
  } else {
    thread.touch_to_write(servers_.place_of(source, MemoryServers::kLinks, far_outbox_used_ += kLinkBytes));
  }
  const auto [bundle, is_new] = entries_[target.index].from.try_emplace(source.index);
  if (is_new) entries_[source.index].targets.insert(target.index);
  if (is_new && from != MemoryServers::kCpu) servers_.owe(from, MemoryServers::kCpu, kPairBytes);
  bundle->second.insert(encode(reference));
  servers_.owe(from, servers_.owner_of(target), kLinkBytes + (is_new ? kPairBytes : 0));
}

std::size_t Links::replace_from(FarWorker& worker, const Region& source, const Exits& exits) {
  std::map<std::size_t, Bundle> bundles;
  for (std::size_t index = 0; index < exits.size(); ++index) {
    const Reference exit = exits[index];
    if (!leaves(source, exit.target) || !regions_.of(exit.target).is_tenured()) continue;
    bundles[regions_.index_of(exit.target)].insert(encode(exit));
  }
  std::size_t lost = 0;
  // They are some of the links that there were, so a bundle of the same size is the same bundle.
  std::erase_if(entries_[source.index].targets, [&](std::size_t index) {
    Entry& target = entries_[index];
    Bundle& now = bundles[index];
    if (now.size() == target.from.at(source.index).size()) return false;
    lost += target.from.at(source.index).size() - now.size();
    target.has_losses = true;
    servers_.owe(worker.server, servers_.owner_of(regions_[index]), kPairBytes + now.size() * kLinkBytes);
    servers_.owe(worker.server, MemoryServers::kCpu, kPairBytes);
    const bool gone = now.size() == 0;
    target.from[source.index] = std::move(now);
    if (gone) target.from.erase(source.index);
    return gone;
  });
  return lost;
}

void Links::drop_from(const Region& source) {
  for (const std::size_t index : std::exchange(entries_[source.index].targets, {})) {
    entries_[index].from.erase(source.index);
    entries_[index].has_losses = true;
    servers_.owe(MemoryServers::kCpu, servers_.owner_of(regions_[index]), kPairBytes);
  }
}

void Links::drop_into(const Region& target) {
  Entry& entry = entries_[target.index];
  for (const auto& [source, bundle] : entry.from) entries_[source].targets.erase(target.index);
  entry.from.clear();
  entry.has_losses = false;
}

void Links::hold(ThreadContext& thread, Reference reference) {
  touch_outbox(thread, sizeof reference);
  entries_[regions_.index_of(reference.target)].held.push_back(reference);
}

void Links::forget_held() {
  for (Entry& entry : entries_) entry.held = std::vector<Reference>();
  outbox_used_ = 0;
}

}  // namespace farheap::semeru
