#include "heap/collectors/teraheap/second_heap.h"

#include "tiers/machine.h"

namespace farheap {

SecondHeap::SecondHeap(Heap& heap, Range range, Bytes region_bytes, Range young)
    : heap_(heap),
      range_(range),
      region_bytes_(region_bytes),
      young_(young),
      cards_(heap.reserve_table(range.size() / kCardSize).begin),
      starts_(heap, range),
      regions_(range.size() / region_bytes) {}

std::optional<std::size_t> SecondHeap::take_regions(std::size_t span) {
  while (first_free_ < regions_.size() && regions_[first_free_].taken) ++first_free_;
  std::size_t first = first_free_;
  for (std::size_t end = first; end < first + span; ++end) {
    if (end == regions_.size()) return std::nullopt;
    if (regions_[end].taken) first = end + 1;
  }
  for (std::size_t index = first; index < first + span; ++index) regions_[index] = {.first = first, .taken = true};
  const Address begin = range_.begin + first * region_bytes_;
  regions_[first].span = span;
  regions_[first].used = {begin, begin};
  return first;
}

Address SecondHeap::allocate(Worker& worker, Label label, Bytes bytes) {
  const auto fits = [&](const Region& region) { return region.used.size() + bytes <= region.span * region_bytes_; };
  auto filling = filling_.find({label, worker.index});
  if (filling == filling_.end() || !fits(regions_[filling->second])) {
    worker.count(Op::kRefillBuffer);
    const std::optional<std::size_t> taken = take_regions(align_up(bytes, region_bytes_) / region_bytes_);
    if (!taken) return 0;
    filling = filling_.insert_or_assign({label, worker.index}, *taken).first;
  }
  reach_region(filling->second);
  Range& used = regions_[filling->second].used;
  const Address object = std::exchange(used.end, used.end + bytes);
  starts_.note(worker, {object, used.end});
  return object;
}

void SecondHeap::depend(Address slot, Address target) {
  if (region_of(slot) != region_of(target)) regions_[region_of(slot)].dependencies.insert(region_of(target));
}

bool SecondHeap::remembers(Address slot, Address target) const {
  const auto card = static_cast<Card>(heap_.machine().addresses().bytes()[card_of(slot)]);
  if (heap_.range().contains(target)) return card >= (young_.contains(target) ? kToYoung : kToOld);
  return !range_.contains(target) || card == kDirty || region_of(slot) == region_of(target) ||
         regions_[region_of(slot)].dependencies.contains(region_of(target));
}

void SecondHeap::reach_region(std::size_t index) {
  if (!std::exchange(regions_[index].reached, true)) unvisited_.push_back(index);
}

void SecondHeap::scan(ObjectAccess<ThreadContext>& worker, std::size_t index, Card least, const RootVisitor& visitor) {
  // The visitor may copy objects into this region. Their slots are the marker's to visit and to put on cards.
  const Range used = regions_[index].used;
  const Bytes count = align_up(used.size(), kCardSize) / kCardSize;
  const std::byte* cards = worker.read(card_of(used.begin), count);
  for (Bytes number = 0; number < count; ++number) {
    if (static_cast<Card>(cards[number]) < least) continue;
    const Range card{used.begin + number * kCardSize, std::min(used.end, used.begin + (number + 1) * kCardSize)};
    Card state = kClean;
    const auto visit_slot = [&](Address slot) {
      Address target = worker.load_reference(slot);
      if (heap_.range().contains(target)) {
        const Address before = std::exchange(target, visitor(target));
        if (target != before) worker.store_reference(slot, target);
      }
      if (range_.contains(target)) depend(slot, target);
      if (heap_.range().contains(target)) state = std::max(state, young_.contains(target) ? kToYoung : kToOld);
    };
    worker.count(Op::kScanCard);
    worker.walk({starts_.object_covering(worker, card.begin), card.end},
                [&](Address object, const Shape& shape) { worker.for_each_slot(object, shape, card, visit_slot); });
    worker.store(card_of(card.begin), state);
  }
}

void SecondHeap::visit(ThreadContext& thread, const RootVisitor& visitor) {
  if (wanted == Wanted::kNone) return;
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (regions_[index].span == 0) continue;
    // Every thread that visits a heap's roots is one of its workers or mutators.
    scan(static_cast<ObjectAccess<ThreadContext>&>(thread), index, wanted == Wanted::kAll ? kToOld : kToYoung, visitor);
  }
}

void SecondHeap::visit_reached(Worker& worker, const RootVisitor& visitor) {
  for (const std::size_t index : std::exchange(unvisited_, {})) {
    scan(worker, index, kToOld, visitor);
    worker.count(Op::kQueue, regions_[index].dependencies.size());
    for (const std::size_t other : regions_[index].dependencies) reach_region(other);
  }
}

std::vector<Range> SecondHeap::sweep(Worker& worker) {
  std::erase_if(filling_, [this](const auto& entry) { return !regions_[entry.second].reached; });
  std::vector<Range> freed;
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    const std::size_t span = regions_[index].span;
    if (span == 0 || std::exchange(regions_[index].reached, false)) continue;
    const Address begin = regions_[index].used.begin;
    freed.push_back({begin, begin + span * region_bytes_});
    worker.zero(card_of(begin), span * region_bytes_ / kCardSize);
    for (std::size_t part = 0; part < span; ++part) regions_[index + part] = {};
    first_free_ = std::min(first_free_, index);
  }
  return freed;
}

std::vector<Range> SecondHeap::used() const {
  std::vector<Range> ranges;
  for (const Region& region : regions_) {
    if (region.span > 0) ranges.push_back(region.used);
  }
  return ranges;
}

}  // namespace farheap
