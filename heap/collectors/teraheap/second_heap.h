#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "heap/collectors/parts/gang.h"
#include "heap/collectors/parts/object_starts.h"

namespace farheap {

/// TeraHeap's H2: regions that each hold the objects of one label, and are freed whole. Its objects are never traced.
/// A card table finds their references into the first heap, and each region lists the others that it points into.
class SecondHeap : public ExtraSpace {
 public:
  /// Which references into the first heap the collection under way wants as roots.
  enum class Wanted { kNone, kToYoung, kAll };

  /// `region_bytes` is a power of two.
  SecondHeap(Heap& heap, Range range, Bytes region_bytes, Range young);

  Range range() const { return range_; }
  /// 0 if there is no room. Each worker fills regions of its own, so a partition stays together.
  /// The region counts as reached.
  Address allocate(Worker& worker, Label label, Bytes bytes);
  /// A reference to another region or to the first heap has been stored here.
  void dirty(ThreadContext& thread, Address slot) const { thread.store(card_of(slot), kDirty); }
  void depend(Address slot, Address target);
  bool remembers(Address slot, Address target) const;

  // A full collection finds the live regions.
  void reach(Address object) { reach_region(region_of(object)); }
  bool is_reached(Address object) const { return regions_[region_of(object)].reached; }
  bool has_unvisited() const { return !unvisited_.empty(); }
  /// Visits the references into the first heap from the regions reached so far, and from those that they depend on.
  void visit_reached(Worker& worker, const RootVisitor& visitor);
  /// Frees the other regions, and returns their ranges.
  std::vector<Range> sweep(Worker& worker);

  void visit(ThreadContext& thread, const RootVisitor& visitor) override;
  std::vector<Range> used() const override;

  Wanted wanted = Wanted::kAll;

 private:
  static constexpr Bytes kCardSize = 8 * kKiB;

  enum Card : std::uint8_t { kClean, kToOld, kToYoung, kDirty };

  /// An object that is larger than a region gets several in a row, of which the first stands for all.
  struct Region {
    std::size_t first = 0;
    std::size_t span = 0;  ///< 0 in a free region, and in all but the first of a row.
    Range used{};
    std::set<std::size_t> dependencies{};
    bool taken = false;
    bool reached = false;
  };

  Address card_of(Address address) const { return cards_ + (address - range_.begin) / kCardSize; }
  std::size_t region_of(Address address) const { return regions_[(address - range_.begin) / region_bytes_].first; }
  std::optional<std::size_t> take_regions(std::size_t span);
  void reach_region(std::size_t index);
  void scan(ObjectAccess<ThreadContext>& worker, std::size_t index, Card least, const RootVisitor& visitor);

  Heap& heap_;
  Range range_;
  Bytes region_bytes_;
  Range young_;
  Address cards_;
  BasicObjectStarts<kCardSize> starts_;
  std::vector<Region> regions_;
  std::size_t first_free_ = 0;                            // No region below it is free.
  std::map<std::pair<Label, int>, std::size_t> filling_;  // For each label and worker.
  std::vector<std::size_t> unvisited_;
};

}  // namespace farheap
