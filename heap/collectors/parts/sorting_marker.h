#pragma once

#include <cstdint>

#include "heap/collectors/parts/gang.h"
#include "heap/collectors/parts/region_compaction.h"

namespace farheap {

/// Says which objects a mark phase moves to another space, and in which order it traces them.
class Sorter {
 public:
  /// Objects that are traced together. What the roots reach is group 0; the others follow, the lowest first. So an
  /// object that several groups reach belongs to the lowest, whatever the workers' order.
  using Group = std::uint64_t;

  virtual ~Sorter() = default;

  /// The group of an unmarked object that the trace of `reaching` has come to.
  virtual Group group_of(MarkWord /*mark*/, Group reaching) const { return reaching; }
  /// Room for the object's copy, or 0 to leave it where it is. Either way it may change the mark word.
  virtual Address relocate(Worker& worker, Address object, const Shape& shape, MarkWord& mark, Group group) = 0;
  /// Whether one worker should go through each of a group's roots, slot by slot, so that its copies lie in order.
  virtual bool keeps_order() const { return false; }

  // For a sorter that has a space outside the heap.

  /// A strong reference with an end outside the heap. A root's slot is 0.
  virtual void note_crossing(Worker& /*worker*/, Address /*slot*/, Address /*target*/) {}
  /// Whether the trace has reached objects out there whose references into the heap are yet to be visited.
  virtual bool has_new_roots() const { return false; }
  virtual void visit_new_roots(Worker& /*worker*/, const RootVisitor& /*visitor*/) {}
  virtual bool survives(Address /*outside_object*/) const { return true; }
};

/// A mark phase that moves some objects as it first reaches them. It visits every live reference, so it leaves none
/// to an old copy, and a compaction that follows needs to know nothing of the moves.
void mark_and_sort(Gang& gang, LiveMarks& marks, Sorter& sorter);

}  // namespace farheap
