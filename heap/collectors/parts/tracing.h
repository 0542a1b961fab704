#pragma once

#include <utility>

#include "heap/collectors/parts/gang.h"

namespace farheap {

/// A task that stands for some elements of a large array, so that workers can share the array.
struct ArrayPiece {
  static constexpr std::uint32_t kElements = 128;

  static bool is(Task task) { return task % 2 == 1; }
  static ArrayPiece from(Task task) {
    return {(task >> 25) * kWordBytes, static_cast<std::uint32_t>(task / 2 & 0xffffff)};
  }
  Task task() const { return array / kWordBytes << 25 | number * 2 | 1; }

  Address array;
  std::uint32_t number;
};

/// Visits a live object's strong slots. A large array is queued in pieces instead, and a weak reference is noted.
template <typename Visit>
[[gnu::always_inline]] inline void scan_object(Worker& worker, Address object, const Shape& shape, Visit visit) {
  if (shape.type.is_reference_array && shape.length > ArrayPiece::kElements) [[unlikely]] {
    for (std::uint32_t number = (shape.length - 1) / ArrayPiece::kElements + 1; number-- > 0;) {
      worker.push(ArrayPiece{object, number}.task());
    }
    return;
  }
  if (shape.type.referent_offset != 0) [[unlikely]]
    worker.weak_references.push_back(object);
  worker.for_each_strong_slot(object, shape, Worker::kEverywhere, visit);
}

template <typename Visit>
void scan_piece(Worker& worker, ArrayPiece piece, Visit visit) {
  const Shape shape = worker.shape_of(piece.array);
  const Bytes bytes = Bytes{ArrayPiece::kElements} * shape.type.element_bytes;
  const Address begin = piece.array + shape.type.base_bytes + piece.number * bytes;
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
