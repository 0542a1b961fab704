#pragma once

#include <array>
#include <cstdint>

#include "heap/collectors/parts/gang.h"
#include "heap/collectors/parts/space.h"

namespace farheap::cms {

/// The free chunks below a space's top, in doubly linked lists that run through the chunks themselves. There is a
/// list for each small size, and one for each larger power of two. A chunk is a gap, so the space stays walkable.
class FreeLists {
 public:
  using Memory = ObjectAccess<ThreadContext>;

  explicit FreeLists(Space& space) : space_(space) {}

  /// 0 if there is no room. What lies above the space's top serves as one more large chunk.
  Address allocate(Memory& memory, Bytes bytes);
  /// Makes a chunk of memory that holds only dead objects and unlisted gaps.
  void add(Memory& memory, Range chunk);
  /// Takes a gap off its list, if it is large enough to be on one.
  void remove(Memory& memory, Range gap);
  void clear();

  Bytes bytes() const { return bytes_; }

 private:
  /// A header and two links.
  static constexpr Bytes kLeastChunk = 3 * kWordBytes;
  static constexpr std::size_t kSmallLists = 256;
  static constexpr std::size_t kLists = kSmallLists + 64;

  static std::size_t list_for(Bytes bytes);
  /// The first list from `list` on that has a chunk, or `kLists`.
  std::size_t next_filled(std::size_t list) const;
  void set_head(std::size_t list, Address chunk);
  Address take_large(Memory& memory, Bytes bytes);
  Address take_from(Memory& memory, Range chunk, Bytes bytes);
  void link(Memory& memory, Range chunk);

  Space& space_;
  std::array<Address, kLists> heads_{};
  std::array<std::uint64_t, kLists / 64> filled_{};
  Bytes bytes_ = 0;
};

}  // namespace farheap::cms
