#pragma once

#include <cstdint>

#include "heap/ref.h"

namespace farheap {

class Mutator;

/// Where in the program an allocation is made, and where the program would like the object.
struct Site {
  std::uint16_t id = 0;
  /// 0 leaves it to the collector. What other numbers mean is the collector's choice, and it may ignore them.
  std::uint16_t space = 0;
};

/// The program's name for a body of data, such as an RDD.
using Label = std::uint32_t;

/// What a program may tell its collector, without knowing which it is. None of these is a yield point but `end_epoch`.
class Hints {
 public:
  virtual ~Hints() = default;

  /// All that `root` reaches belongs to `label`.
  virtual void label(Mutator& /*mutator*/, Ref /*root*/, Label /*label*/) {}
  virtual void note_use(Mutator& /*mutator*/, Label /*label*/) {}
  virtual void release(Mutator& /*mutator*/, Label /*label*/) {}
  /// Most of what this thread allocates from here on dies at the matching `end_epoch`.
  virtual void begin_epoch(Mutator& /*mutator*/) {}
  virtual void end_epoch(Mutator& /*mutator*/) {}
};

}  // namespace farheap
