#pragma once

#include <cstdint>
#include <vector>

#include "tiers/thread_context.h"

namespace farheap {

/// An address, a number, or a piece of a large array; see tracing.h.
using Task = std::uint64_t;

/// One worker's tasks: it takes the newest, and thieves take the oldest.
/// The tasks are kept on the host so that the queue can grow, and each push and pop touches a simulated ring.
class WorkQueue {
 public:
  static constexpr Bytes kRingBytes = 16 * kKiB;

  explicit WorkQueue(Address ring) : ring_(ring) {}

  std::size_t size() const { return tasks_.size() - oldest_; }
  bool empty() const { return size() == 0; }

  void push(ThreadContext& owner, Task task) {
    owner.count(Op::kQueue);
    owner.touch_to_write(place_of(tasks_.size()));
    tasks_.push_back(task);
  }
  Task pop(ThreadContext& owner) {
    const Task task = tasks_.back();
    tasks_.pop_back();
    owner.count(Op::kQueue);
    owner.touch_to_read(place_of(tasks_.size()));
    if (oldest_ != 0) rewind_if_empty();
    return task;
  }
  Task steal(ThreadContext& thief) {
    thief.count(Op::kSteal);
    return take_oldest(thief);
  }
  /// For an owner that goes breadth-first.
  Task pop_oldest(ThreadContext& owner) {
    owner.count(Op::kQueue);
    return take_oldest(owner);
  }

 private:
  Address place_of(std::size_t index) const { return ring_ + index * sizeof(Task) % kRingBytes; }
  Task take_oldest(ThreadContext& thread) {
    thread.touch_to_read(place_of(oldest_));
    const Task task = tasks_[oldest_++];
    rewind_if_empty();
    return task;
  }
  void rewind_if_empty() {
    if (!empty()) return;
    tasks_.clear();
    oldest_ = 0;
  }

  Address ring_;
  std::vector<Task> tasks_;
  std::size_t oldest_ = 0;
};

}  // namespace farheap
