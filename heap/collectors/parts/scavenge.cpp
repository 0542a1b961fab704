#include "heap/collectors/parts/scavenge.h"

#include "heap/collectors/parts/copy_buffer.h"
#include "heap/collectors/parts/evacuation.h"
#include "heap/collectors/parts/generations.h"

namespace farheap {
namespace {

// HotSpot's YoungPLABSize and OldPLABSize, and the cards that one worker claims at a time.
constexpr Bytes kSurvivorBuffer = 32 * kKiB;
constexpr Bytes kPromotionBuffer = 8 * kKiB;
constexpr Bytes kStripe = 128 * kCardBytes;
constexpr Bytes kWarmAhead = 256;

template <bool kParallel>
class Scavenge {
 public:
  static constexpr bool kQueuesCopies = kParallel;

  Scavenge(Gang& gang, Generations& generations, unsigned tenuring_threshold, Promoter* promoter = nullptr)
      : gang_(gang),
        generations_(generations),
        young_(generations.young()),
        to_(generations.to().range()),
        old_before_(generations.old().used()),
        tenuring_threshold_(tenuring_threshold),
        promoter_(promoter),
        evacuation_(gang, *this, ArrayOrder::kFalling) {
    const auto buffer = [&](Space& space, Bytes size) {
      return CopyBuffer(space, kParallel ? std::min(size, space.capacity() / (2 * gang.size())) : 0);
    };
    buffers_.assign(gang.size(),
                    {buffer(generations.to(), kSurvivorBuffer), buffer(generations.old(), kPromotionBuffer)});
  }

  ScavengeResult run() {
    gang_.run("copy young",
              [this](Worker& worker) { kParallel ? copy_depth_first(worker) : copy_breadth_first(worker); });
    evacuation_.update_weak_references();
    if (evacuation_.failed()) {
      gang_.run_alone("undo forwarding", [this](Worker& worker) {
        evacuation_.undo_forwarding(worker, {generations_.eden().used(), generations_.from().used()});
      });
    } else {
      generations_.eden().clear();
      generations_.from().clear();
    }
    generations_.swap_survivors();
    return {survivors_, evacuation_.failed()};
  }

  bool is_condemned(Worker& /*worker*/, Address object) const {
    return young_.contains(object) && !to_.contains(object);
  }

  Address place(Worker& worker, Address /*object*/, Bytes bytes, MarkWord& mark) {
    Buffers& buffers = buffers_[worker.index];
    if (mark.age() < tenuring_threshold_) {
      if (const Address copy = buffers.survivor.allocate(worker, bytes)) {
        mark = mark.with_age(mark.age() + 1);
        survivors_.add(mark.age(), bytes);
        return copy;
      }
    }
    return promoter_ != nullptr ? promoter_->promote(worker, bytes) : buffers.promotion.allocate(worker, bytes);
  }

  void remember(Worker& worker, Address slot, Address target) const {
    if (slot < young_.begin && young_.contains(target)) generations_.cards().dirty(worker, slot);
  }

 private:
  struct Buffers {
    CopyBuffer survivor;
    CopyBuffer promotion;
  };

  std::size_t stripe_count() const { return align_up(old_before_.size(), kStripe) / kStripe; }

  template <typename Visit>
  void scan_stripe(Worker& worker, std::size_t number, Visit visit) {
    const Address begin = old_before_.begin + number * kStripe;
    generations_.cards().scan(worker, generations_.starts(), {begin, std::min(begin + kStripe, old_before_.end)},
                              visit);
  }

  // Parallel starts with the cards and Serial with the roots. What comes first finds room in the survivor space.

  void copy_depth_first(Worker& worker) {
    const auto process = [&](Task task) { evacuation_.process(worker, task); };
    while (const auto number = gang_.claim(worker, stripe_count() + gang_.heap().root_group_count())) {
      if (*number < stripe_count()) {
        scan_stripe(worker, *number, evacuation_.queueing(worker));
      } else {
        evacuation_.evacuate_root_group(worker, *number - stripe_count());
      }
      worker.drain(process);
    }
    worker.drain_and_steal(process);
    buffers_[worker.index].survivor.retire(worker);
    buffers_[worker.index].promotion.retire(worker);
  }

  void copy_breadth_first(Worker& worker) {
    evacuation_.evacuate_roots(worker);
    while (const auto number = gang_.claim(worker, stripe_count())) {
      scan_stripe(worker, *number, [&](Address slot) { evacuation_.update(worker, slot); });
    }
    // The copies are their own queue. Only objects that could not move go through the worker's.
    Address survivor = to_.begin;
    Address promoted = old_before_.end;
    do {
      scan_copies(worker, survivor, generations_.to());
      scan_copies(worker, promoted, generations_.old());
      worker.drain([&](Task task) { evacuation_.process(worker, task); });
    } while (survivor < generations_.to().top() || promoted < generations_.old().top());
  }

  /// Tells the host of the objects that a copy points at, before the scan gets there. Returns the copy's size.
  Bytes warm_children(const Worker& worker, Address copy) const {
    const Class& type = gang_.heap().classes()[worker.peek<std::uint32_t>(copy + Layout::kClassOffset)];
    for (const std::uint32_t offset : type.reference_offsets) {
      const Address child = worker.peek_reference(copy + offset);
      if (young_.contains(child)) worker.warm_host(child);
    }
    return type.bytes(type.is_array() ? worker.peek<std::uint32_t>(copy + worker.layout().header_bytes()) : 0);
  }

  void scan_copies(Worker& worker, Address& next, const Space& space) {
    for (Address ahead = next; next < space.top();) {
      for (; ahead < std::min(next + kWarmAhead, space.top()); ahead += warm_children(worker, ahead)) {
      }
      const Shape shape = worker.shape_of(next);
      if (shape.type.referent_offset != 0) worker.weak_references.push_back(next);
      worker.for_each_strong_slot(next, shape, Worker::kEverywhere,
                                  [&](Address slot) { evacuation_.update(worker, slot); });
      next += shape.bytes;
      worker.pace();
    }
  }

  Gang& gang_;
  Generations& generations_;
  Range young_;
  Range to_;
  Range old_before_;
  unsigned tenuring_threshold_;
  Promoter* promoter_;
  std::vector<Buffers> buffers_;
  AgeTable survivors_;
  Evacuation<Scavenge> evacuation_;
};

}  // namespace

ScavengeResult scavenge_breadth_first(Gang& gang, Generations& generations, unsigned tenuring_threshold) {
  return Scavenge<false>(gang, generations, tenuring_threshold).run();
}

ScavengeResult scavenge_in_parallel(Gang& gang, Generations& generations, unsigned tenuring_threshold,
                                    Promoter* promoter) {
  return Scavenge<true>(gang, generations, tenuring_threshold, promoter).run();
}

}  // namespace farheap
