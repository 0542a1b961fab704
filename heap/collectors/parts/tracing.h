#pragma once

#include <utility>

#include "heap/collectors/parts/gang.h"

namespace farheap {

/// A task that stands for some elements of a large array, so that workers can share the array.
struct ArrayPiece {
  static constexpr std::uint32_t kElements = 128;

  static std::uint32_t count(const Shape& array) { return (array.length - 1) / kElements + 1; }
  static bool is(Task task) { return task % 2 == 1; }
  static ArrayPiece from(Task task) {
    return {(task >> 25) * kWordBytes, static_cast<std::uint32_t>(task / 2 & 0xffffff)};
  }
  Task task() const { return array / kWordBytes << 25 | number * 2 | 1; }

  Address array;
  std::uint32_t number;
};

/// The order of a large array's pieces. It decides which elements find room in a survivor space.
enum class ArrayOrder { kRising, kFalling };

/// Visits a live object's strong slots. As in HotSpot, an instance's go from last to first, so that a queue gives the
/// first back first. A weak reference is noted. A large array is queued instead, as one piece for each worker.
template <typename Visit>
[[gnu::always_inline]] inline void scan_object(Worker& worker, Address object, const Shape& shape, Visit visit) {
  if (shape.type.is_reference_array) {
    if (shape.length <= ArrayPiece::kElements) {
      return worker.for_each_strong_slot(object, shape, Worker::kEverywhere, visit);
    }
    for (auto number = std::min(ArrayPiece::count(shape), worker.gang_size()); number-- > 0;) {
      worker.push(ArrayPiece{object, number}.task());
    }
    return;
  }
  if (shape.type.referent_offset != 0) [[unlikely]]
    worker.weak_references.push_back(object);
  const std::vector<std::uint32_t>& offsets = shape.type.reference_offsets;
  worker.count(Op::kScanSlot, offsets.size());
  for (auto offset = offsets.rbegin(); offset != offsets.rend(); ++offset) visit(object + *offset);
}

/// Each piece queues a later one, so that the workers go through the array side by side.
template <typename Visit>
void scan_piece(Worker& worker, ArrayPiece piece, Visit visit, ArrayOrder order = ArrayOrder::kRising) {
  const Shape shape = worker.shape_of(piece.array);
  const std::uint32_t later = piece.number + worker.gang_size();
  if (later < ArrayPiece::count(shape)) worker.push(ArrayPiece{piece.array, later}.task());
  const std::uint32_t place = order == ArrayOrder::kRising ? piece.number : ArrayPiece::count(shape) - 1 - piece.number;
  const Bytes bytes = Bytes{ArrayPiece::kElements} * shape.type.element_bytes;
  const Address begin = piece.array + shape.type.base_bytes + place * bytes;
  worker.for_each_strong_slot(piece.array, shape, {begin, begin + bytes}, visit);
}

/// After a trace: `survivor(worker, slot, referent)` gives each referent's address now, or 0 to clear the reference.
template <typename Survivor>
void process_weak_references(Gang& gang, Survivor survivor) {
  std::vector<Address> references;
  for (int index = 0; index < gang.size(); ++index) {
    std::vector<Address>& met = gang.worker(index).weak_references;
    references.insert(references.end(), met.begin(), met.end());
    met.clear();
  }
  if (references.empty()) return;
  const Bytes offset = gang.heap().classes().weak_reference().referent_offset;
  gang.run_alone("weak references", [&](Worker& worker) {
    for (const Address reference : references) {
      worker.count(Op::kScanSlot);
      const Address referent = worker.load_reference(reference + offset);
      const Address now = referent == 0 ? 0 : survivor(worker, reference + offset, referent);
      if (now != referent) worker.store_reference(reference + offset, now);
      worker.pace();
    }
  });
}

}  // namespace farheap
