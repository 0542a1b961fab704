#pragma once

#include <vector>

#include "heap/collectors/parts/gang.h"

namespace farheap {

/// Mark words that a forwarding address has displaced. They are rare, and kept on the host.
class PreservedMarks {
 public:
  /// `object` is where the object will be when the marks are restored.
  void save(Worker& worker, Address object, MarkWord mark) {
    if (!mark.must_be_preserved()) return;
    worker.count(Op::kQueue);
    saved_.push_back({object, mark.with_marked(false)});
  }

  void restore(Worker& worker) {
    for (const auto& [object, mark] : saved_) {
      worker.count(Op::kQueue);
      worker.store(object, mark);
    }
    saved_.clear();
  }

 private:
  struct Saved {
    Address object;
    MarkWord mark;
  };
  std::vector<Saved> saved_;
};

}  // namespace farheap
