#include "heap/persistence/closure_copier.h"

#include <algorithm>
#include <bit>

#include "base/settings.h"
#include "heap/collectors/parts/tracing.h"

namespace farheap {
namespace {

constexpr Bytes kWarmAhead = 512;
constexpr Bytes kBlockBytes = MarkBitmap::kBlockBytes;
/// What 32 bits of words can span.
constexpr Bytes kLargestCopy = 32 * kGiB - kPageBytes;

int worker_count(const Settings& collector) {
  return collector.declares("threads") && collector.has("threads") ? static_cast<int>(collector.integer("threads")) : 1;
}

/// Lets the host fetch a piece's elements side by side. The model sees nothing of it.
void warm_host(const Worker& worker, ArrayPiece piece) {
  const Layout& layout = worker.layout();
  const std::uint32_t first = piece.number * ArrayPiece::kElements;
  const auto length = worker.peek<std::uint32_t>(piece.array + layout.header_bytes());
  for (Bytes index = first; index < std::min(length, first + ArrayPiece::kElements); ++index) {
    worker.warm_host(
        worker.peek_reference(piece.array + layout.array_header_bytes() + index * layout.reference_bytes()));
  }
}

}  // namespace

ClosureCopier::ClosureCopier(Heap& heap, const Settings& collector, SnapshotArea& area, Range traced, Range copied)
    : area_(area),
      gang_(heap, worker_count(collector)),
      traced_{align_down(traced.begin, kChunkBytes), align_up(traced.end, kChunkBytes)},
      copied_(copied),
      marks_(traced_, heap.reserve_table(traced_.size() / 64).begin),
      first_objects_(heap.reserve_table(traced_.size() / kChunkBytes * sizeof(Address))),
      block_places_(heap.reserve_table(align_up(copied.size(), kChunkBytes) / kBlockBytes * sizeof(std::uint32_t))) {}

void ClosureCopier::start() {
  gang_.start();
  for (int index = 0; index < gang_.size(); ++index) gang_.worker(index).cause = kPersistence;
}

void ClosureCopier::begin_pause() {
  gang_.forget_core_caches();
  gang_.spinning = false;
}

Address ClosureCopier::first_object_entry(Address address) const {
  return first_objects_.begin + (address - traced_.begin) / kChunkBytes * sizeof(Address);
}

Address ClosureCopier::block_entry(Address address) const {
  return block_places_.begin + (address - copied_.begin) / kBlockBytes * sizeof(std::uint32_t);
}

Address ClosureCopier::new_address(Worker& worker, Address object) const {
  if (!copied_.contains(object)) return object;
  return target_.begin + worker.load<std::uint32_t>(block_entry(object)) * kWordBytes +
         marks_.marked_before(worker, object);
}

void ClosureCopier::mark(Worker& worker, Address object) {
  if (object == 0 || marks_.is_set(worker, object)) return;
  const Shape shape = worker.shape_of(object);
  worker.count(Op::kMarkObject);
  if (gang_.size() > 1) worker.count(Op::kAtomic);
  marks_.set(worker, {object, object + shape.bytes});
  for (Address chunk = align_down(object, kChunkBytes); chunk < object + shape.bytes; chunk += kChunkBytes) {
    const auto first = worker.load<Address>(first_object_entry(chunk));
    if (first == 0) marked_chunks_.push_back(chunk);
    if (first == 0 || object < first) worker.store(first_object_entry(chunk), object);
  }
  if (shape.type.has_references()) worker.push(object);
  for (const std::uint32_t offset : shape.type.reference_offsets)
    worker.warm_host(worker.peek_reference(object + offset));
}

Range ClosureCopier::mark_and_lay_out(const std::function<void(Worker&, const RootVisitor&)>& roots) {
  gang_.run("persist: mark", [&](Worker& worker) {
    const auto follow = [&](Address slot) {
      const Address object = worker.load_reference(slot);
      if (!copied_.contains(slot) && copied_.contains(object)) outside_slots_.push_back(slot);
      mark(worker, object);
    };
    if (worker.index == 0) {
      roots(worker, [&](Address object) {
        mark(worker, object);
        return object;
      });
    }
    worker.drain_and_steal([&](Task task) {
      if (ArrayPiece::is(task)) {
        warm_host(worker, ArrayPiece::from(task));
        return scan_piece(worker, ArrayPiece::from(task), follow);
      }
      const Shape shape = worker.shape_of(task);
      scan_object(worker, task, shape, follow);
      if (shape.type.referent_offset != 0) follow(task + shape.type.referent_offset);
    });
    worker.weak_references.clear();
  });
  gang_.spinning = true;
  gang_.run_alone("persist: lay out", [this](Worker& worker) {
    const Bytes bytes = lay_out(worker);
    if (bytes > kLargestCopy) throw RunError("one durable root may reach at most 32GiB; use more partitions");
    target_ = bytes == 0 ? Range{} : area_.allocate(bytes);
  });
  return target_;
}

Bytes ClosureCopier::lay_out(Worker& worker) {
  std::ranges::sort(marked_chunks_);
  worker.count(Op::kCompare, marked_chunks_.size() * std::bit_width(marked_chunks_.size()));
  std::uint64_t words = 0;
  for (const Address chunk : marked_chunks_) {
    if (!copied_.contains(chunk)) continue;
    for (Address block = chunk; block < chunk + kChunkBytes; block += kBlockBytes) {
      const std::uint64_t bits = marks_.block_bits(worker, block);
      if (bits != 0) worker.store(block_entry(block), static_cast<std::uint32_t>(words));
      words += std::popcount(bits);
    }
    worker.count(Op::kArithmetic, 2 * kChunkBytes / kBlockBytes);
    worker.pace();
  }
  return words * kWordBytes;
}

void ClosureCopier::copy(Address base, bool fence) {
  gang_.run("persist: copy", [&](Worker& worker) {
    while (const std::optional<std::size_t> index = gang_.claim(worker, marked_chunks_.size())) {
      const Address chunk = marked_chunks_[*index];
      if (copied_.contains(chunk)) copy_chunk(worker, {chunk, chunk + kChunkBytes}, base);
    }
    if (fence) area_.domain.fence(worker);
  });
}

void ClosureCopier::copy_chunk(Worker& worker, Range chunk, Address base) {
  const Layout image{worker.layout().compressed_refs, true, base};
  auto object = worker.load<Address>(first_object_entry(chunk.begin));
  const Address first = new_address(worker, std::max(object, chunk.begin));
  Address top = first;
  while (object < chunk.end) {
    const Shape shape = worker.shape_of(object);
    const Range part{std::max(object, chunk.begin), std::min(object + shape.bytes, chunk.end)};
    worker.warm_host(std::min(part.end + kWarmAhead, chunk.end - 1));
    worker.count(Op::kMoveObject);
    worker.copy(top, part.begin, part.size());
    if (part.begin == object) worker.store(top, MarkWord{}.with_hash(worker.mark_of(object).hash()));
    worker.for_each_slot(object, shape, part, [&](Address slot) {
      const Address referent = worker.load_reference(slot);
      if (referent == 0) return;
      const Address moved = new_address(worker, referent);
      const Address place = top + (slot - part.begin);
      image.compressed_refs ? worker.store(place, image.compress(moved)) : worker.store(place, moved - base);
    });
    top += part.size();
    object = marks_.next_set(worker, {part.end, chunk.end});
  }
  area_.domain.flush(worker, {first, top});
}

void ClosureCopier::finish(const std::function<void(Worker&)>& update) {
  gang_.run_alone("persist: finish", [&](Worker& worker) {
    update(worker);
    for (const Address slot : std::exchange(outside_slots_, {})) {
      worker.count(Op::kScanSlot);
      worker.store_reference(slot, new_address(worker, worker.load_reference(slot)));
      worker.pace();
    }
    for (const Address chunk : std::exchange(marked_chunks_, {})) {
      marks_.clear(worker, {chunk, chunk + kChunkBytes});
      worker.store<Address>(first_object_entry(chunk), 0);
      worker.pace();
    }
  });
}

}  // namespace farheap
