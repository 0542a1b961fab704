#include "heap/collectors/parts/sliding_compaction.h"

#include "heap/collectors/parts/marking.h"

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
      : gang_(gang), spaces_(spaces), dead_bytes_(dead_bytes) {}

  void run() {
    HeaderMarks marks;
    Marker(gang_, marks).mark_from_roots();
    for (Space* space : spaces_) slide_.add(*space);
    gang_.run_alone("plan", [this](Worker& worker) {
      for (const Range source : slide_.sources()) plan(worker, source);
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
      slide_.forward(worker, object, shape.bytes, mark);
    });
    worker.fill_gap({dead_from, source.end});
  }

  void pass_over(Worker& worker, Range dead) {
    worker.fill_gap(dead);
    const bool nothing_has_moved = spaces_[0]->top() == dead.begin && slide_.sources()[0].contains(dead.begin);
    if (!nothing_has_moved || dead.size() > dead_bytes_) return;
    dead_bytes_ -= dead.size();
    slide_.take_room(worker, dead.size());
  }

  template <typename Visit>
  void for_each_live_object(Worker& worker, Visit visit) {
    for (const Range source : slide_.sources()) {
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
      Slide::update_references(worker, object, shape,
                               [&](Address /*slot*/, Address target) { return destination_of(target); });
    });
  }

  void move(Worker& worker) {
    for_each_live_object(worker, [&](Address object, const Shape& shape) { Slide::move(worker, object, shape.bytes); });
    slide_.finish(worker);
  }

  Gang& gang_;
  const std::vector<Space*>& spaces_;
  Bytes dead_bytes_;
  Slide slide_;
};

}  // namespace

void compact_by_sliding(Gang& gang, const std::vector<Space*>& spaces, Bytes dead_bytes) {
  SlidingCompaction(gang, spaces, dead_bytes).run();
}

}  // namespace farheap
