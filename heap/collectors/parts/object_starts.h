#pragma once

#include <cstdint>

#include "heap/barriers.h"
#include "heap/heap.h"
#include "tiers/thread_context.h"

namespace farheap {

/// For each card of `kBytes`, how many words back the object that covers its first byte starts.
template <Bytes kBytes>
class BasicObjectStarts {
 public:
  BasicObjectStarts(Heap& heap, Range covered)
      : origin_(heap.reserve_table(covered.size() / kBytes * sizeof(Entry)).begin -
                covered.begin / kBytes * sizeof(Entry)) {}

  void note(ThreadContext& thread, Range object) const {
    for (Address card = align_up(object.begin, kBytes); card < object.end; card += kBytes) {
      thread.store(entry(card), static_cast<Entry>((card - object.begin) / kWordBytes));
    }
  }

  /// `card` is the first address of a card in use.
  Address object_covering(ThreadContext& thread, Address card) const {
    return card - thread.load<Entry>(entry(card)) * kWordBytes;
  }

 private:
  using Entry = std::uint32_t;

  Address entry(Address card) const { return origin_ + card / kBytes * sizeof(Entry); }

  Address origin_;
};

using ObjectStarts = BasicObjectStarts<kCardBytes>;

}  // namespace farheap
