#pragma once

#include <vector>

#include "heap/collectors/parts/preserved_marks.h"
#include "heap/collectors/parts/space.h"

namespace farheap {

/// Slides live objects towards the first of some spaces, with their new addresses kept in their headers. Call
/// `forward` for each of them in order, then `update_references` for each, and then `move` for each in order.
class Slide {
 public:
  /// Empties the space. Its objects stay where they are until they are moved.
  void add(Space& space) {
    spaces_.push_back(&space);
    sources_.push_back(space.used());
    space.clear();
  }
  /// What each space held when it was added.
  const std::vector<Range>& sources() const { return sources_; }

  void forward(Worker& worker, Address object, Bytes bytes, MarkWord mark) {
    worker.count(Op::kMoveObject);
    const Address destination = take_room(worker, bytes);
    preserved_.save(worker, destination, mark);
    worker.store(object, MarkWord::forwarding(destination));
  }

  /// An object's own space has room for it at the latest.
  Address take_room(Worker& worker, Bytes bytes) {
    while (spaces_[filling_]->free_bytes() < bytes) ++filling_;
    const Address room = spaces_[filling_]->allocate(bytes);
    spaces_[filling_]->note(worker, {room, room + bytes});
    return room;
  }

  /// `destination_of(slot, target)` says what each slot is to hold.
  template <typename Destination>
  static void update_references(Worker& worker, Address object, const Shape& shape, Destination destination_of) {
    worker.for_each_slot(object, shape, Worker::kEverywhere, [&](Address slot) {
      const Address target = worker.load_reference(slot);
      const Address destination = destination_of(slot, target);
      if (destination != target) worker.store_reference(slot, destination);
    });
  }

  static void move(Worker& worker, Address object, Bytes bytes) {
    const Address destination = worker.mark_of(object).forwardee();
    if (destination != object) worker.move(destination, object, bytes);
    worker.store(destination, MarkWord{});
  }

  void finish(Worker& worker) { preserved_.restore(worker); }

 private:
  std::vector<Space*> spaces_;
  std::vector<Range> sources_;
  std::size_t filling_ = 0;
  PreservedMarks preserved_;
};

/// Serial's full collection, on the gang's first worker: mark in the headers, give each live object its new address,
/// update every reference, and move. Objects keep their order and fill the spaces from the first. Up to `dead_bytes`
/// at the bottom of the first space are left dead, so that the objects above them need not move.
void compact_by_sliding(Gang& gang, const std::vector<Space*>& spaces, Bytes dead_bytes);

}  // namespace farheap
