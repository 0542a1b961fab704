#include "heap/collectors/parts/generations.h"

#include <fmt/core.h>

#include "base/settings.h"

namespace farheap {
namespace {

/// A space that is smaller than HotSpot could make it is rounded to pages.
Bytes aligned_size(Bytes bytes, Bytes alignment, const Settings& settings) {
  const Bytes scaled = align_up(alignment / settings.scale(), kPageBytes);
  return align_down(bytes, bytes >= scaled ? scaled : kPageBytes);
}

Range read_young(Range heap, Settings& settings, Bytes alignment) {
  settings.fill("young", "33.3334%");  // HotSpot's NewRatio of 2.
  const Bytes young = aligned_size(settings.bytes_of("young", heap.size()), alignment, settings);
  if (young >= heap.size()) {
    throw settings.infeasible("young", fmt::format("a young generation of {} leaves no old one in a heap of {}",
                                                   readable_bytes(young), readable_bytes(heap.size())));
  }
  return {heap.end - young, heap.end};
}

}  // namespace

Generations::Generations(Heap& heap, Settings& heap_settings, Bytes alignment)
    : young_(read_young(heap.range(), heap_settings, alignment)),
      cards_(heap, heap.range()),
      starts_(heap, {heap.range().begin, young_.begin}) {
  const Bytes survivor =
      aligned_size(young_.size() / (heap_settings.integer("survivor_ratio") + 2), alignment, heap_settings);
  if (survivor == 0) {
    throw heap_settings.infeasible("young", fmt::format("a young generation of {} leaves each survivor space less "
                                                        "than a page; raise it, or lower heap.survivor_ratio",
                                                        readable_bytes(young_.size())));
  }
  const Address eden_end = young_.end - 2 * survivor;
  spaces_ = {Space({heap.range().begin, young_.begin}, &starts_), Space({young_.begin, eden_end}),
             Space({eden_end, eden_end + survivor}), Space({eden_end + survivor, young_.end})};
  cards_.install_barrier();
}

std::vector<Space*> Generations::spaces() {
  std::vector<Space*> all;
  for (Space& space : spaces_) all.push_back(&space);
  return all;
}

std::vector<Range> Generations::used_ranges() const {
  std::vector<Range> ranges;
  for (const Space& space : spaces_) ranges.push_back(space.used());
  return ranges;
}

Bytes Generations::young_used_bytes() const {
  return spaces_[1].used().size() + spaces_[2].used().size() + spaces_[3].used().size();
}

}  // namespace farheap
