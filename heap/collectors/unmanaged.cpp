// The Panthera paper's baseline: Parallel with its young generation in DRAM, and its old one spread over both tiers in
// chunks, without regard to what they hold. docs/hybrid-memory.md lists the departures.

#include "base/settings.h"
#include "heap/collectors/parts/hybrid.h"
#include "heap/collectors/registry.h"

namespace farheap {
namespace {

class Unmanaged : public HybridCollector {
 public:
  Unmanaged(Heap& heap, Settings& settings, Settings& heap_settings) : HybridCollector(heap, settings, heap_settings) {
    require_two_tiers(heap.server(), settings.name);
    // The paper has chunks of 1 GiB in a heap of 64.
    settings.fill("chunk", exact_bytes(std::max(heap.range().size() / 64, kPageBytes) * settings.scale()));
    chunk_pages_ = settings.bytes("chunk") / kPageBytes;
  }

 private:
  /// A chunk goes to DRAM whenever DRAM has fallen behind its share of the chunks so far.
  void place_old(Range old, Bytes dram_bytes) override {
    const std::uint64_t pages = old.size() / kPageBytes;
    const std::uint64_t dram_pages = dram_bytes / kPageBytes;
    std::uint64_t given = 0;
    for (std::uint64_t first = 0; first < pages; first += chunk_pages_) {
      const std::uint64_t end = std::min(pages, first + chunk_pages_);
      const std::uint64_t behind = std::max(given, end * dram_pages / pages) - given;
      const bool is_due = 2 * behind >= chunk_pages_ || dram_pages - given > pages - end;
      const std::uint64_t here = is_due ? std::min(end - first, dram_pages - given) : 0;
      bind_old({old.begin + first * kPageBytes, old.begin + (first + here) * kPageBytes}, true);
      bind_old({old.begin + (first + here) * kPageBytes, old.begin + end * kPageBytes}, false);
      given += here;
    }
  }

  std::uint64_t chunk_pages_ = 1;
};

}  // namespace

CollectorChoice unmanaged_choice() {
  return {"unmanaged",
          "Panthera's baseline: Parallel with the young generation in DRAM and the old one interleaved over two tiers",
          {worker_count_parameter(), tenuring_limit_parameter(),
           scaled({"chunk", Kind::kBytes, kAuto, "4KiB", "1024GiB",
                   "How much of the old generation goes to one tier at a time; auto is 1/64 of the heap"})},
          make_collector<Unmanaged>};
}

}  // namespace farheap
