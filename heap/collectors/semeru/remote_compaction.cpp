#include "heap/collectors/semeru/remote_compaction.h"

#include <fmt/core.h>

#include <deque>

#include "base/errors.h"

namespace farheap::semeru {
namespace {

constexpr int kCpu = MemoryServers::kCpu;
// On the wire: a region and its destination; a slot's offset with its row of a forwarding table.
constexpr Bytes kOrderBytes = 16;
constexpr Bytes kRepairBytes = sizeof(Offset) + sizeof(Move);
constexpr Bytes kCopiedAtOnce = 16 * kKiB;
/// A compaction that frees no region must find at least this part of one dead.
constexpr Bytes kMuchGarbage = 2;

/// An open-addressed table of one region's moves.
class ForwardingTable {
 public:
  explicit ForwardingTable(std::size_t moves) : rows_(moves + moves / 2 + 1, {kNone, 0}) {}

  /// The row that holds `from`, or would. `touch(offset)` is called for each row that is looked at.
  template <typename Touch>
  Move& row_of(Offset from, Touch touch) {
    // Neighbours in the heap stay neighbours within a stretch of 256 bytes, as their lookups often are.
    const std::uint64_t hash = static_cast<std::uint32_t>(from / 256 * 0x9e3779b1U);
    for (std::size_t index = ((hash * rows_.size() >> 32) + from % 256 / 32) % rows_.size();;) {
      touch(index * sizeof(Move));
      if (rows_[index].from == from || rows_[index].from == kNone) return rows_[index];
      if (++index == rows_.size()) index = 0;
    }
  }

 private:
  static constexpr Offset kNone = ~Offset{0};

  std::vector<Move> rows_;
};

}  // namespace

RegionList worth_compacting(RegionList list, const MemoryServers& servers) {
  std::vector<Bytes> room(servers.count());
  std::vector<Bytes> dead(servers.count());
  for (const Region* region : list) {
    room[servers.owner_of(*region)] += region->space.capacity() - region->live_bytes();
    dead[servers.owner_of(*region)] += region->dead_bytes;
  }
  std::erase_if(list, [&](const Region* region) {
    const int owner = servers.owner_of(*region);
    return room[owner] <= region->space.capacity() && dead[owner] < region->space.capacity() / kMuchGarbage;
  });
  return list;
}

/// One source region.
struct RemoteCompaction::Part {
  Region& region;
  Range old_objects;
  const std::deque<Move>& moves;
  /// Where its objects go: what is left of one region, and the start of the next if they do not all fit there.
  Range head;
  Range tail;
  ForwardingTable table;
  bool is_gathered = false;
  std::vector<Reference> exits{};
  /// The references between head and tail, which now need links.
  std::vector<Reference> crossings{};
  /// The moved objects that cover the start of a card.
  std::vector<Range> card_starts{};

  template <typename Touch>
  Address new_address(ThreadContext& thread, Address object, Touch touch) {
    const auto from = static_cast<Offset>(object - old_objects.begin);
    thread.count(Op::kHash);
    const Move& row = table.row_of(from, touch);
    if (row.from != from) throw RunError(fmt::format("the remote trace missed the live object at {:#x}", object));
    return row.to < head.size() ? head.begin + row.to : tail.begin + (row.to - head.size());
  }
};

RemoteCompaction::RemoteCompaction(Gang& gang, Regions& regions, g1::CardLog& log, MemoryServers& servers, Links& links,
                                   const RemoteTracing& tracing, RegionList sources)
    : gang_(gang),
      regions_(regions),
      log_(log),
      servers_(servers),
      links_(links),
      sources_(std::move(sources)),
      parts_(regions.size()),
      stale_slots_(regions.size()),
      gathered_(gang.heap().scheduler()) {
  // Free regions gather at the top of the heap, where they are of most use to humongous objects.
  std::sort(sources_.begin(), sources_.end(), [](const Region* a, const Region* b) { return a->index < b->index; });
  std::vector<std::deque<Range>> room(servers.count());
  for (Region* region : sources_) {
    const RegionTrace& trace = *tracing.compactable(*region);
    const std::deque<Move>& moves = trace.moves();
    std::deque<Range>& left = room[servers.owner_of(*region)];
    left.push_back(region->space.range());
    Bytes fitting = trace.live_bytes();
    if (fitting > left.front().size()) {
      const auto starts_within = [&](Move move) { return move.to <= left.front().size(); };
      fitting = std::prev(std::partition_point(moves.begin(), moves.end(), starts_within))->to;
    }
    const auto take = [&](Bytes bytes) {
      left.front().begin += bytes;
      return Range{left.front().begin - bytes, left.front().begin};
    };
    const Range head = take(fitting);
    if (fitting < trace.live_bytes()) left.pop_front();
    parts_[region->index] = std::make_unique<Part>(Part{
        *region, region->space.used(), moves, head, take(trace.live_bytes() - fitting), ForwardingTable(moves.size())});
  }
}

RemoteCompaction::~RemoteCompaction() = default;

RemoteCompaction::Part* RemoteCompaction::part_of(Address address) const {
  return regions_.contains(address) ? parts_[regions_.index_of(address)].get() : nullptr;
}

void RemoteCompaction::begin() {
  if (sources_.empty()) return;
  for (const Region* region : sources_) servers_.owe(kCpu, servers_.owner_of(*region), kOrderBytes);
  servers_.write_back_and_send("write back", sources_);
  for (const Region* region : sources_) {
    servers_.order(servers_.owner_of(*region), "compact",
                   [this, region](FarWorker& worker) { compact(worker, *parts_[region->index]); });
  }
}

void RemoteCompaction::compact(FarWorker& worker, Part& part) {
  // The new order is not the old one, so the objects go through a buffer.
  std::vector<std::byte> scratch(part.head.size() + part.tail.size());
  gather(worker, part, scratch);
  part.is_gathered = true;
  gathered_.wake_all();
  put(worker, part, part.head, scratch, 0);
  put(worker, part, part.tail, scratch, part.head.size());
  adjust(worker, part, part.head);
  adjust(worker, part, part.tail);
  servers_.owe(worker.server, kCpu, part.card_starts.size() * sizeof(Move));
}

void RemoteCompaction::gather(FarWorker& worker, Part& part, std::vector<std::byte>& scratch) {
  const auto place_of = [&](MemoryServers::Table table, Bytes at) { return servers_.place_of(part.region, table, at); };
  for (std::size_t index = 0; index < part.moves.size(); ++index, worker.pace()) {
    worker.count(Op::kMoveObject);
    worker.touch_to_read(place_of(MemoryServers::kMoves, index * sizeof(Move)));
    const Move move = part.moves[index];
    const Bytes bytes = (index + 1 < part.moves.size() ? part.moves[index + 1].to : scratch.size()) - move.to;
    const Address object = part.old_objects.begin + move.from;
    worker.copy_out(&scratch[move.to], place_of(MemoryServers::kScratch, move.to), {object, object + bytes});
    part.table.row_of(move.from, [&](Bytes at) { worker.touch_to_write(place_of(MemoryServers::kForwarding, at)); }) =
        move;
  }
}

void RemoteCompaction::put(FarWorker& worker, const Part& part, Range objects, const std::vector<std::byte>& scratch,
                           Bytes from) {
  // The job of the region that they go to was taken no later than this one.
  gathered_.wait_until([&] { return objects.empty() || part_of(objects.begin)->is_gathered; });
  for (Address at = objects.begin; at < objects.end; at += kCopiedAtOnce, from += kCopiedAtOnce, worker.pace()) {
    worker.copy_in({at, std::min(at + kCopiedAtOnce, objects.end)}, &scratch[from],
                   servers_.place_of(part.region, MemoryServers::kScratch, from));
  }
}

void RemoteCompaction::adjust(FarWorker& worker, Part& part, Range objects) {
  const auto touch = [&](Bytes at) {
    worker.touch_to_read(servers_.place_of(part.region, MemoryServers::kForwarding, at));
  };
  worker.walk(objects, [&](Address object, const Shape& shape) {
    if (align_up(object, kCardBytes) < object + shape.bytes) part.card_starts.push_back({object, object + shape.bytes});
    worker.for_each_slot(object, shape, FarWorker::kEverywhere, [&](Address slot) {
      const Address target = worker.load_reference(slot);
      if (part.old_objects.contains(target)) {
        const Address moved = part.new_address(worker, target, touch);
        worker.store_reference(slot, moved);
        if (!objects.contains(moved)) part.crossings.push_back({slot, moved});
      } else if (regions_.contains(target)) {
        worker.touch_to_write(servers_.place_of(part.region, MemoryServers::kExits, part.exits.size() * sizeof(Move)));
        part.exits.push_back({slot, target});
      }
    });
    worker.pace();
  });
}

void RemoteCompaction::finish() {
  if (sources_.empty()) return;
  servers_.await_orders();
  gang_.run_alone("invalidate", [this](Worker& worker) { drop_stale_pages(worker); });
  exchange_tables();
  repair_remotely();
  gang_.run("repair references", [this](Worker& worker) { repair_locally(worker); });
}

void RemoteCompaction::drop_stale_pages(Worker& worker) {
  for (Region* region : sources_) {
    links_.drop_from(*region);
    for_each_page(region->space.range(), [&](PageNumber page) {
      worker.count(servers_.pager().is_cached(page) ? Op::kAtomic : Op::kCompare);
      if (!omits_invalidation) servers_.pager().invalidate(page);
    });
    region->space.clear();
    regions_.set_role(worker, *region, g1::Role::kOld);
  }
  for (const Region* region : sources_) {
    for (const Range objects : {parts_[region->index]->head, parts_[region->index]->tail}) {
      if (!objects.empty()) regions_.of(objects.begin).space.set_top(objects.end);
    }
  }
}

void RemoteCompaction::exchange_tables() {
  // The CPU server says which regions are young now, and which pages it has.
  for (int server = 0; server < servers_.count(); ++server) {
    servers_.owe(kCpu, server, regions_.size() + gang_.heap().range().size() / kPageBytes / 8 / servers_.count());
  }
  for (const Region* region : sources_) {
    servers_.owe(kCpu, servers_.owner_of(*region), links_.held(*region).size() * sizeof(Offset));
  }
  servers_.write_back_and_send("send roots", {});
  for (const Region* region : sources_) {
    servers_.order(servers_.owner_of(*region), "exchange tables", [this, region](FarWorker& worker) {
      Part& part = *parts_[region->index];
      Bytes read = 0;
      const auto note = [&](Reference reference, MemoryServers::Table table, int from, int to) {
        worker.count(Op::kQueue);
        worker.touch_to_read(servers_.place_of(*region, table, read += Links::kLinkBytes));
        stale_slots_[regions_.index_of(reference.slot)].push_back(reference.slot);
        servers_.owe(from, to, kRepairBytes);
      };
      links_.for_each_into(*region, [&](Reference link) {
        note(link, MemoryServers::kEntries, worker.server, servers_.owner_of(link.slot));
      });
      servers_.owe(worker.server, kCpu, links_.held(*region).size() * sizeof(Move));
      for (const Reference& exit : part.exits) {
        // The owner of a moved target has this link too, under the slot's old address.
        if (part_of(exit.target) != nullptr) {
          note(exit, MemoryServers::kExits, servers_.owner_of(exit.target), worker.server);
        } else if (regions_.of(exit.target).is_young()) {
          slots_to_young_.push_back(exit.slot);
          servers_.owe(worker.server, kCpu, sizeof(g1::Card));
        } else {
          links_.add(worker, worker.server, exit);
        }
        worker.pace();
      }
    });
  }
  servers_.await_orders();
  for (const Region* region : sources_) links_.drop_into(*region);
}

void RemoteCompaction::repair_remotely() {
  for (const Region* region : sources_) {
    const std::vector<Reference>& crossings = parts_[region->index]->crossings;
    if (crossings.empty()) continue;
    servers_.order(servers_.owner_of(*region), "repair references", [this, &crossings](FarWorker& worker) {
      for (const Reference& reference : crossings) links_.add(worker, worker.server, reference);
    });
  }
  for (const Region& region : regions_) {
    if (stale_slots_[region.index].empty()) continue;
    servers_.order(servers_.owner_of(region), "repair references",
                   [this, &region](FarWorker& worker) { repair(worker, region, stale_slots_[region.index]); });
  }
  servers_.await_orders();
}

void RemoteCompaction::repair(FarWorker& worker, const Region& region, std::vector<Address>& slots) {
  // A new address may be another object's old one, so no slot may be repaired twice.
  std::sort(slots.begin(), slots.end());
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  for (std::size_t index = 0; index < slots.size(); ++index, worker.pace()) {
    worker.touch_to_read(servers_.place_of(region, MemoryServers::kEntries, index * kRepairBytes));
    if (parts_[region.index] == nullptr && servers_.pager().is_cached(page_of(slots[index]))) {
      cached_slots_.push_back(slots[index]);
      servers_.owe(worker.server, kCpu, kRepairBytes);
    } else {
      repair_slot(worker, worker.server, slots[index]);
    }
  }
}

template <typename Access>
void RemoteCompaction::repair_slot(Access& access, int server, Address slot) {
  access.count(Op::kScanSlot);
  const Address target = access.load_reference(slot);
  Part* part = part_of(target);
  if (part == nullptr) return;  // The link had outlasted its reference.
  // The row came with the slot.
  const Address moved = part->new_address(access, target, [](Bytes /*at*/) {});
  access.store_reference(slot, moved);
  links_.add(access, server, {slot, moved});
}

void RemoteCompaction::repair_locally(Worker& worker) {
  const auto new_address = [&](Address object) {
    Part* part = part_of(object);
    return part == nullptr ? object : part->new_address(worker, object, [](Bytes /*at*/) {});
  };
  if (worker.index == 0) {
    gang_.heap().visit_roots(worker, new_address);
    std::vector<Reference> held;
    for (const Region* region : sources_) {
      for (const Reference& reference : links_.take_held(*region)) held.push_back(reference);
    }
    for (const auto& [slot, target] : held) {
      if (slot != 0) worker.store_reference(slot, new_address(target));
      links_.hold(worker, {slot, new_address(target)});
      worker.pace();
    }
    for (const Address slot : slots_to_young_) log_.remember_young(worker, slot);
  }
  constexpr std::size_t kBatch = 64;
  while (const auto number = gang_.claim(worker, sources_.size() + align_up(cached_slots_.size(), kBatch) / kBatch)) {
    if (*number < sources_.size()) {
      for (const Range object : parts_[sources_[*number]->index]->card_starts) regions_.starts().note(worker, object);
      continue;
    }
    const std::size_t first = (*number - sources_.size()) * kBatch;
    for (std::size_t index = first; index < std::min(first + kBatch, cached_slots_.size()); ++index) {
      worker.count(Op::kQueue);
      repair_slot(worker, kCpu, cached_slots_[index]);
    }
  }
}

}  // namespace farheap::semeru
