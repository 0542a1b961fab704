#include "heap/collectors/parts/sorting_marker.h"

#include <bit>
#include <map>

#include "heap/collectors/parts/tracing.h"

namespace farheap {
namespace {

class SortingMarker {
 public:
  SortingMarker(Gang& gang, LiveMarks& marks, Sorter& sorter)
      : gang_(gang), marks_(marks), sorter_(sorter), heap_(gang.heap().range()) {}

  void run() {
    trace(0, [this](Worker& worker) {
      if (worker.index == 0) gang_.heap().visit_roots(worker, root_visitor(worker));
    });
    while (!postponed_.empty() || sorter_.has_new_roots()) {
      if (postponed_.empty()) {
        trace(0, [this](Worker& worker) {
          if (worker.index == 0) sorter_.visit_new_roots(worker, root_visitor(worker));
        });
        continue;
      }
      const auto next = postponed_.extract(postponed_.begin());
      trace(next.key(), [&](Worker& worker) { begin_group(worker, next.mapped()); });
    }
    process_weak_references(gang_, [this](Worker& worker, Address /*slot*/, Address referent) -> Address {
      if (!heap_.contains(referent)) return sorter_.survives(referent) ? referent : 0;
      if (marks_.is_marked(worker, referent)) return referent;
      const MarkWord mark = worker.mark_of(referent);
      return mark.is_forwarded() ? mark.forwardee() : 0;
    });
  }

 private:
  void trace(Sorter::Group group, const std::function<void(Worker&)>& begin) {
    group_ = group;
    gang_.run(group == 0 ? "mark" : "mark labelled", [&](Worker& worker) {
      begin(worker);
      worker.drain_and_steal([&](Task task) { process(worker, task); });
    });
  }

  RootVisitor root_visitor(Worker& worker) {
    return [this, &worker](Address object) { return reach(worker, 0, object); };
  }

  void begin_group(Worker& worker, const std::vector<Address>& roots) {
    while (const auto index = gang_.claim(worker, roots.size())) {
      const Address root = roots[*index];
      const Shape shape = worker.shape_of(root);
      if (!sorter_.keeps_order() || !shape.type.is_reference_array) {
        worker.push(root);
        continue;
      }
      worker.for_each_strong_slot(root, shape, Worker::kEverywhere, [&](Address slot) {
        follow(worker, slot);
        worker.drain([&](Task task) { process(worker, task); });
        worker.pace();
      });
    }
  }

  void process(Worker& worker, Task task) {
    const auto visit_slot = [&](Address slot) { follow(worker, slot); };
    if (ArrayPiece::is(task)) return scan_piece(worker, ArrayPiece::from(task), visit_slot);
    scan_object(worker, task, worker.shape_of(task), visit_slot);
  }

  void follow(Worker& worker, Address slot) {
    const Address target = worker.load_reference(slot);
    if (target == 0) return;
    const Address now = reach(worker, slot, target);
    if (now != target) worker.store_reference(slot, now);
  }

  /// Returns where the object is now.
  Address reach(Worker& worker, Address slot, Address object) {
    if (heap_.contains(object) && !marks_.is_marked(worker, object)) {
      const MarkWord mark = worker.mark_of(object);
      object = mark.is_forwarded() ? mark.forwardee() : visit(worker, object, mark);
    }
    if (!heap_.contains(object) || (slot != 0 && !heap_.contains(slot))) sorter_.note_crossing(worker, slot, object);
    return object;
  }

  Address visit(Worker& worker, Address object, MarkWord mark) {
    const Shape shape = worker.shape_of(object);
    const Sorter::Group group = sorter_.group_of(mark, group_);
    worker.count(Op::kMarkObject);
    MarkWord new_mark = mark;
    if (const Address copy = sorter_.relocate(worker, object, shape, new_mark, group)) {
      worker.count(Op::kMoveObject);
      worker.count(Op::kAtomic);
      worker.copy(copy, object, shape.bytes);
      worker.store(std::exchange(object, copy), MarkWord::forwarding(copy));
    }
    if (std::bit_cast<std::uint64_t>(new_mark) != std::bit_cast<std::uint64_t>(mark)) worker.store(object, new_mark);
    if (heap_.contains(object)) marks_.mark(worker, object, shape);
    if (!shape.type.has_references()) return object;
    if (group == group_) {
      worker.push(object);
    } else {
      worker.count(Op::kQueue);
      postponed_[group].push_back(object);
    }
    return object;
  }

  Gang& gang_;
  LiveMarks& marks_;
  Sorter& sorter_;
  Range heap_;
  Sorter::Group group_ = 0;
  std::map<Sorter::Group, std::vector<Address>> postponed_;
};

}  // namespace

void mark_and_sort(Gang& gang, LiveMarks& marks, Sorter& sorter) { SortingMarker(gang, marks, sorter).run(); }

}  // namespace farheap
