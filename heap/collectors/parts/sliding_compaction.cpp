#include "heap/collectors/parts/sliding_compaction.h"

#include "heap/collectors/parts/marking.h"
#include "heap/collectors/parts/preserved_marks.h"
#include "heap/collectors/parts/space.h"

namespace farheap {
namespace {

struct HeaderMarks {
  static bool is_marked(Worker& worker, Address object) { return worker.mark_of(object).is_marked(); }
  static void mark(Worker& worker, Address object, const Shape& /*shape*/) {
    worker.store(object, worker.mark_of(object).with_marked(true));
  }
};

class SlidingCompaction {
 public:
  SlidingCompaction(Gang& gang, const std::vector<Space*>& spaces, Bytes dead_bytes)
      : gang_(gang), spaces_(spaces), dead_bytes_(dead_bytes) {
    for (const Space* space : spaces) sources_.push_back(space->used());
  }

  void run() {
    HeaderMarks marks;
    Marker(gang_, marks).mark_from_roots();
    for (Space* space : spaces_) space->clear();
    gang_.run_alone("plan", [this](Worker& worker) {
      for (const Range source : sources_) plan(worker, source);
    });
    gang_.run_alone("update references", [this](Worker& worker) { update_references(worker); });
    gang_.run_alone("move", [this](Worker& worker) { move(worker); });
  }

 private:
  /// Forwards the live objects, and turns each run of dead ones into one gap for the later passes to step over.
  void plan(Worker& worker, Range source) {
    Address dead_from = source.begin;
    worker.walk(source, [&](Address object, const Shape& shape) {
      worker.pace();
      const MarkWord mark = worker.mark_of(object);
      if (!mark.is_marked()) return;
      if (dead_from != object) pass_over(worker, {dead_from, object});
      dead_from = object + shape.bytes;
      worker.count(Op::kMoveObject);
      const Address destination = take_room(worker, shape.bytes);
      preserved_.save(worker, destination, mark);
      worker.store(object, MarkWord::forwarding(destination));
    });
    worker.fill_gap({dead_from, source.end});
  }

  void pass_over(Worker& worker, Range dead) {
    worker.fill_gap(dead);
    const bool nothing_has_moved = spaces_[0]->top() == dead.begin && sources_[0].contains(dead.begin);
    if (!nothing_has_moved || dead.size() > dead_bytes_) return;
    dead_bytes_ -= dead.size();
    take_room(worker, dead.size());
  }

  /// An object's own space has room for it at the latest.
  Address take_room(Worker& worker, Bytes bytes) {
    while (spaces_[filling_]->free_bytes() < bytes) ++filling_;
    const Address room = spaces_[filling_]->allocate(bytes);
    spaces_[filling_]->note(worker, {room, room + bytes});
    return room;
  }

  template <typename Visit>
  void for_each_live_object(Worker& worker, Visit visit) {
    for (const Range source : sources_) {
      worker.walk(source, [&](Address object, const Shape& shape) {
        visit(object, shape);
        worker.pace();
      });
    }
  }

  void update_references(Worker& worker) {
    const auto destination_of = [&, heap = gang_.heap().range()](Address object) {
      return heap.contains(object) ? worker.mark_of(object).forwardee() : object;
    };
    gang_.heap().visit_roots(worker, destination_of);
    for_each_live_object(worker, [&](Address object, const Shape& shape) {
      worker.for_each_slot(object, shape, Worker::kEverywhere, [&](Address slot) {
        const Address target = worker.load_reference(slot);
        const Address destination = destination_of(target);
        if (destination != target) worker.store_reference(slot, destination);
      });
    });
  }

  void move(Worker& worker) {
    for_each_live_object(worker, [&](Address object, const Shape& shape) {
      const Address destination = worker.mark_of(object).forwardee();
      if (destination != object) worker.copy(destination, object, shape.bytes);
      worker.store(destination, MarkWord{});
    });
    preserved_.restore(worker);
  }

  Gang& gang_;
  const std::vector<Space*>& spaces_;
  std::vector<Range> sources_;
  std::size_t filling_ = 0;
  Bytes dead_bytes_;
  PreservedMarks preserved_;
};

}  // namespace

void compact_by_sliding(Gang& gang, const std::vector<Space*>& spaces, Bytes dead_bytes) {
  SlidingCompaction(gang, spaces, dead_bytes).run();
}

}  // namespace farheap
