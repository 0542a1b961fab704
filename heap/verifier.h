#pragma once

#include <cstdint>

#include "heap/pause_listener.h"

namespace farheap {

class Heap;

/// What the program can reach through strong references.
struct Census {
  std::uint64_t objects = 0;
  Bytes bytes = 0;
  /// A hash of the graph's shape and data. It does not depend on addresses, so no collection may change it.
  std::uint64_t fingerprint = 0;
};

/// Counts the reachable objects, in no simulated time.
Census take_census(Heap& heap);

/// Like `take_census`, but first walks every space, and checks each reference on the way: that it points at an
/// object, and that the collector remembers it if it must. Throws a RunError that names the first fault.
/// It reads the arena's bytes for itself, and shares no code with the collectors.
Census verify(Heap& heap);

/// Verifies the heap on both sides of each pause, and that the pause left the program's graph as it was.
class Verifier : public PauseListener {
 public:
  explicit Verifier(Heap& heap) : heap_(heap) {}

  void before_pause() override;
  void after_pause(const PauseRecord& pause) override;

 private:
  Census verify_at(const char* side) const;

  Heap& heap_;
  Census before_;
  std::size_t pauses_ = 0;
};

}  // namespace farheap
