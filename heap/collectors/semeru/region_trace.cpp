#include "heap/collectors/semeru/region_trace.h"

#include <fmt/core.h>

#include "base/errors.h"

namespace farheap::semeru {

RegionTrace::RegionTrace(MemoryServers& servers, Regions& regions, const Region& region, Order order,
                         Bytes most_live_bytes, std::optional<Shape> humongous)
    : servers_(servers),
      regions_(regions),
      region_(region),
      used_(region.space.used()),
      order_(order),
      most_live_bytes_(most_live_bytes),
      humongous_(std::move(humongous)),
      queue_(servers.place_of(region, MemoryServers::kQueue, 0)),
      exits_(region, regions[0].bottom()) {}

void RegionTrace::seal() {
  first_link_entries_ = std::exchange(link_entries_, {});
  first_held_entries_ = std::exchange(held_entries_, {});
}

void RegionTrace::run(FarWorker& worker) {
  if (stage_ == Stage::kCancelled) return;
  if (humongous_) {
    for (Address at = used_.begin; at < used_.end && stage_ != Stage::kCancelled; at += kPageBytes) {
      scan(worker, region_.humongous.begin, *humongous_, {at, std::min(at + kPageBytes, used_.end)});
      worker.pace();
    }
  } else {
    servers_.marks().clear(worker, used_);
    trace_from(worker, std::exchange(first_link_entries_, {}), std::exchange(first_held_entries_, {}));
  }
  if (stage_ == Stage::kRunning) stage_ = Stage::kFinished;
}

std::size_t RegionTrace::settle(FarWorker& worker, Links& links) {
  std::vector<bool> written;
  for_each_page(used_, [&](PageNumber page) { written.push_back(servers_.pager().has_far_writes(page)); });
  for (std::size_t index = 0; index < exits_.size(); ++index) {
    worker.count(Op::kCompare);
    worker.touch_to_read(servers_.place_of(region_, MemoryServers::kExits, index * Links::kLinkBytes));
  }
  exits_.erase_if([&](const Reference& exit) { return written[(exit.slot - used_.begin) / kPageBytes]; });
  scan_again(worker, written);
  drain(worker);
  if (!humongous_) trace_from(worker, std::exchange(link_entries_, {}), std::exchange(held_entries_, {}));
  stage_ = Stage::kSettled;
  const std::size_t lost = links.replace_from(worker, region_, exits_);
  exits_.clear();
  queue_ = WorkQueue(0);
  return lost;
}

void RegionTrace::scan_again(FarWorker& worker, const std::vector<bool>& written) {
  const MarkBitmap& marks = servers_.marks();
  Address last = 0;  // The last marked object below `searched`.
  Address searched = used_.begin;
  for (std::size_t page = 0; page < written.size(); ++page, worker.pace()) {
    if (!written[page]) continue;
    const Address begin = used_.begin + page * kPageBytes;
    const Range window{begin, std::min(begin + kPageBytes, used_.end)};
    if (humongous_) {
      scan(worker, region_.humongous.begin, *humongous_, window);
      continue;
    }
    last = std::max(last, marks.last_set(worker, {searched, begin}));
    if (last != 0) scan(worker, last, shape_of(worker, last), window);
    for (Address object = marks.next_set(worker, window); object < window.end;
         object = marks.next_set(worker, {object + kWordBytes, window.end})) {
      scan(worker, object, shape_of(worker, object), window);
      last = object;
    }
    searched = begin + kPageBytes;
  }
}

void RegionTrace::trace_from(FarWorker& worker, const std::vector<Offset>& links, const std::vector<Offset>& held) {
  trace_from(worker, links);
  const Bytes linked_bytes = live_bytes_;
  trace_from(worker, held);
  depends_on_held_ = depends_on_held_ || live_bytes_ > linked_bytes;
}

void RegionTrace::trace_from(FarWorker& worker, const std::vector<Offset>& entries) {
  for (std::size_t index = 0; index < entries.size() && stage_ != Stage::kCancelled; ++index) {
    worker.touch_to_read(servers_.place_of(region_, MemoryServers::kEntries, index * Links::kLinkBytes));
    queue_.push(worker, used_.begin + entries[index]);
    if (order_ == Order::kDepthFirst) drain(worker);
  }
  drain(worker);
}

void RegionTrace::drain(FarWorker& worker) {
  const MarkBitmap& marks = servers_.marks();
  for (; !queue_.empty() && stage_ != Stage::kCancelled; worker.pace()) {
    const Address object = order_ == Order::kDepthFirst ? queue_.pop(worker) : queue_.pop_oldest(worker);
    if (marks.is_set(worker, object)) continue;
    const Shape shape = shape_of(worker, object);
    worker.count(Op::kMarkObject);
    marks.set(worker, {object, object + kWordBytes});
    const Move move{offset_of(object), static_cast<Offset>(live_bytes_)};
    live_bytes_ += shape.bytes;
    if (live_bytes_ <= most_live_bytes_) {
      worker.touch_to_write(servers_.place_of(region_, MemoryServers::kMoves, moves_.size() * sizeof(Move)));
      moves_.push_back(move);
    } else if (!moves_.empty()) {
      moves_.clear();
    }
    if (shape.type.has_references()) scan(worker, object, shape, used_);
  }
}

Shape RegionTrace::shape_of(FarWorker& worker, Address object) const {
  if (!worker.has_class(object)) [[unlikely]] {
    throw RunError(fmt::format("memory server {} finds no object at {:#x}: its page is stale", worker.server, object));
  }
  return worker.shape_of(object);
}

void RegionTrace::scan(FarWorker& worker, Address object, const Shape& shape, Range window) {
  // A memory server cannot tell whether other regions hold a referent strongly, so it keeps them all.
  worker.for_each_slot(object, shape, window, [&](Address slot) {
    const Address target = worker.load_reference(slot);
    if (used_.contains(target)) {
      if (!humongous_) found_.push_back(target);
    } else if (regions_.contains(target)) {
      worker.touch_to_write(servers_.place_of(region_, MemoryServers::kExits, exits_.size() * Links::kLinkBytes));
      exits_.add({slot, target});
    }
  });
  // In either order, an object's first reference is the first to be followed.
  if (order_ == Order::kDepthFirst) std::reverse(found_.begin(), found_.end());
  for (const Address target : found_) queue_.push(worker, target);
  found_.clear();
}

}  // namespace farheap::semeru
