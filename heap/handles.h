#pragma once

#include <cassert>
#include <utility>

#include "heap/mutator.h"
#include "heap/roots.h"

namespace farheap {

// GCC 12 warns of a local's address being stored, although the destructor takes it out again.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif

/// A local variable of the simulated program. Handles of one thread end in the reverse order of their making.
class Handle {
 public:
  explicit Handle(Mutator& mutator, Ref object = {})
      : frame_{mutator.address_of(object), mutator.innermost_frame_}, mutator_(mutator) {
    mutator_.innermost_frame_ = &frame_;
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    assert(mutator_.innermost_frame_ == &frame_);
    mutator_.innermost_frame_ = frame_.outer;
  }

  Ref get() const { return mutator_.ref_to(frame_.object); }
  void set(Ref object) { frame_.object = mutator_.address_of(object); }

 private:
  Mutator::Frame frame_;
  Mutator& mutator_;
};

/// A static field of the simulated program: any thread of its heap may use it, and it may be moved or kept anywhere.
/// It ends before its heap does.
class Root {
 public:
  explicit Root(Heap& heap);
  Root(Root&& other) noexcept : roots_(std::exchange(other.roots_, nullptr)), index_(other.index_) {}
  Root& operator=(Root&& other) noexcept {
    std::swap(roots_, other.roots_);
    std::swap(index_, other.index_);
    return *this;
  }
  ~Root() {
    if (roots_ != nullptr) roots_->remove(index_);
  }

  Ref get(const Mutator& mutator) const { return mutator.ref_to((*roots_)[index_]); }
  void set(const Mutator& mutator, Ref object) { (*roots_)[index_] = mutator.address_of(object); }
  /// For code that runs in a pause.
  Address address() const { return (*roots_)[index_]; }
  void clear() { (*roots_)[index_] = 0; }

 private:
  GlobalRoots* roots_;
  std::uint32_t index_;
};

}  // namespace farheap
