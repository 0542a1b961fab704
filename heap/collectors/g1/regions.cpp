#include "heap/collectors/g1/regions.h"

#include <bit>

namespace farheap::g1 {

Regions::Regions(Heap& heap, Bytes region_bytes, std::size_t archived)
    : shift_(std::countr_zero(region_bytes)),
      range_{heap.range().begin, align_down(heap.range().end, region_bytes)},
      table_(heap.reserve_table(range_.size() / region_bytes * kEntryBytes).begin),
      cards_(heap, range_),
      starts_(heap, range_),
      live_(heap) {
  const std::size_t count = range_.size() / region_bytes;
  for (std::size_t index = 0; index < count; ++index) {
    const Address bottom = range_.begin + index * region_bytes;
    Region& region = regions_.emplace_back(Region{index, Space({bottom, bottom + region_bytes}, &starts_)});
    region.forget_marks();
    if (index + archived < count) {
      free_.insert(index);
    } else {
      region.role = Role::kArchive;
    }
  }
}

std::vector<Range> Regions::used_ranges() const {
  std::vector<Range> ranges;
  for (const Region& region : regions_) {
    if (region.starts_humongous()) ranges.push_back(region.humongous);
    if (region.role != Role::kHumongous && !region.space.used().empty()) ranges.push_back(region.space.used());
  }
  return ranges;
}

Region* Regions::take(Role role) {
  if (free_.empty()) return nullptr;
  Region& region = regions_[role == Role::kOld ? *free_.begin() : *free_.rbegin()];
  free_.erase(region.index);
  region.role = role;
  if (region.is_young()) (role == Role::kEden ? eden_ : survivors_).push_back(&region);
  return &region;
}

Address Regions::find_run(std::size_t count) const {
  std::size_t in_a_row = 0;
  for (const std::size_t last : free_) {
    in_a_row = last > 0 && regions_[last - 1].role == Role::kFree ? in_a_row + 1 : 1;
    if (in_a_row >= count) return regions_[last + 1 - count].bottom();
  }
  return 0;
}

Address Regions::take_humongous(ThreadContext& thread, Bytes bytes) {
  const Address begin = find_run(regions_for(bytes));
  if (begin == 0) return 0;
  for (Address at = begin; at < begin + bytes; at += region_bytes()) {
    Region& region = of(at);
    set_role(thread, region, Role::kHumongous);
    region.humongous = {begin, begin + bytes};
    region.space.set_top(std::min(begin + bytes, region.space.range().end));
  }
  return begin;
}

RegionList Regions::regions_of_humongous(const Region& first) {
  RegionList all;
  for (Address at = first.humongous.begin; at < first.humongous.end; at += region_bytes()) all.push_back(&of(at));
  return all;
}

RegionList Regions::take_young() {
  RegionList young = std::exchange(eden_, {});
  young.insert(young.end(), survivors_.begin(), survivors_.end());
  survivors_.clear();
  return young;
}

void Regions::set_role(ThreadContext& thread, Region& region, Role role) {
  thread.touch_to_write(table_ + region.index * kEntryBytes);
  if (region.role != Role::kFree) cards_.set_all(thread, region.space.range(), false);
  region.role = role;
  region.condemned = false;
  region.humongous = {};
  region.forget_marks();
  std::erase(open, &region);
  if (role != Role::kFree) {
    free_.erase(region.index);
    return;
  }
  region.space.clear();
  free_.insert(region.index);
}

}  // namespace farheap::g1
