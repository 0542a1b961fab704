#pragma once

#include <map>
#include <string>

#include "tiers/address.h"
#include "tiers/host_pages.h"

namespace farheap {

class Heap;
class Mutator;
class Ref;

/// Adds up where some data lies now, by the tiers of its pages, in no simulated time.
class Residence {
 public:
  explicit Residence(Heap& heap);

  /// Whether there is more than one place that data can be in.
  static bool varies(const Heap& heap);

  void add(Range range);
  /// All that `root` reaches through strong references, unless an earlier call has counted it.
  void add_reachable(const Mutator& mutator, Ref root);

  /// By a tier's name. Pages that are not in the CPU server's memory count for `far` or `disk`.
  std::map<std::string, Bytes> bytes;

 private:
  Heap& heap_;
  HostPages seen_;  // A bit for each word.
  PageNumber last_page_ = 0;
  Bytes* last_sum_ = nullptr;
};

}  // namespace farheap
