#include "heap/collectors/parts/hybrid.h"

#include "base/settings.h"

namespace farheap {
namespace {

constexpr Bytes kMigrationBuffer = 8 * kKiB;
/// One pass frees room, one makes room in DRAM, and one fills it.
constexpr int kMostPasses = 3;
/// Another pass must be able to move this part of the old space in DRAM.
constexpr Bytes kWorthwhilePart = 8;

Settings& with_default_young(Settings& heap_settings) {
  heap_settings.fill("young", "16.6667%");  // As in the Panthera paper. HotSpot's third would not fit a quarter.
  return heap_settings;
}

}  // namespace

HybridCollector::HybridCollector(Heap& heap, Settings& settings, Settings& heap_settings, Survivors survivors)
    : GenerationalCollector(heap, settings, with_default_young(heap_settings), read_worker_count(heap, settings),
                            kParallelAlignment, survivors),
      server_(heap.server()),
      compaction_(heap) {
  server_.bind(generations().young(), server_.nodes().front().tier, "the young generation (heap.young)");
}

void HybridCollector::start() {
  const std::string& dram = server_.nodes().front().tier;
  for (const Range table : gang().heap().tables()) {
    if (table.empty() || server_.is_bound(table.begin)) continue;
    server_.bind({table.begin, table.begin + std::min(table.size(), server_.free_bytes(dram))}, dram, "a side table");
  }
  const Range old = generations().old_range();
  place_old(old, std::min(old.size(), server_.free_bytes(dram)));
  GenerationalCollector::start();
}

void HybridCollector::bind_old(Range range, bool to_dram) {
  server_.bind(range, (to_dram ? server_.nodes().front() : server_.nodes().back()).tier, "the old generation");
}

ScavengeResult HybridCollector::scavenge() { return scavenge_in_parallel(gang(), generations(), tenuring_limit()); }

void HybridCollector::compact(Effort effort) { compact_with(effort, {}); }

void HybridCollector::compact_with(Effort effort, const std::function<void(LiveMarks&)>& mark) {
  compaction_.run(gang(), generations().spaces(), effort == Effort::kLastResort, generations().old_spaces().size(),
                  mark);
}

SplitCollector::SplitCollector(Heap& heap, Settings& settings, Settings& heap_settings, Survivors survivors)
    : HybridCollector(heap, settings, heap_settings, survivors) {
  require_two_tiers(heap.server(), settings.name);
}

void SplitCollector::place_old(Range old, Bytes dram_bytes) {
  bind_old({old.begin, old.end - dram_bytes}, false);
  bind_old({old.end - dram_bytes, old.end}, true);
  if (dram_bytes < old.size()) generations().split_old(dram_bytes);
}

void SplitCollector::compact_and_sort(Effort effort, bool moves_old, bool evicts_cold) {
  Space& slow = generations().old();
  Space& fast = generations().fast_old();
  if (fast.capacity() == 0) return compact_with(effort, {});
  moves_old_ = moves_old;
  evicts_cold_ = evicts_cold;
  // Objects move while they are marked, so only into room that was free before the pass.
  for (int pass = 0; pass < kMostPasses; ++pass) {
    first_pass_ = pass == 0;
    misplaced_ = {};
    const Bytes buffer = std::min(kMigrationBuffer, fast.capacity() / (kWorthwhilePart * gang().size()));
    buffers_.assign(gang().size(), {CopyBuffer(slow, buffer), CopyBuffer(fast, buffer)});
    compact_with(effort, [this](LiveMarks& marks) { mark_and_sort(gang(), marks, *this); });
    const auto [cold, hot] = misplaced_;
    evicts_cold_ = evicts_cold || hot > fast.free_bytes();
    const Bytes movable = std::min(hot, fast.free_bytes()) + (evicts_cold_ ? std::min(cold, slow.free_bytes()) : 0);
    if (!moves_old || movable < fast.capacity() / kWorthwhilePart) return;
  }
}

Address SplitCollector::relocate(Worker& worker, Address object, const Shape& shape, MarkWord& mark, Group group) {
  const bool hot = is_hot(mark, group, first_pass_);
  const bool is_old = !generations().young().contains(object);
  if (hot == generations().fast_old().range().contains(object) || (is_old && !moves_old_)) return 0;
  const Address copy = hot || evicts_cold_ ? buffers_[worker.index][hot ? 1 : 0].allocate(worker, shape.bytes) : 0;
  if (copy == 0) misplaced_[hot ? 1 : 0] += shape.bytes;
  if (copy != 0 && is_old) note_move(group, shape.bytes);
  return copy;
}

}  // namespace farheap
