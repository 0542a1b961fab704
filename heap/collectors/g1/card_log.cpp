#include "heap/collectors/g1/card_log.h"

#include "heap/mutator.h"

namespace farheap::g1 {
namespace {

constexpr double kCardsPerBuffer = 256;

Range reserve_ring(Heap& heap) { return heap.reserve_table(heap.range().size() / 2048); }

}  // namespace

CardLog::CardLog(Heap& heap, Regions& regions, TenuredReferences& tenured, int refiners)
    : heap_(heap),
      regions_(regions),
      tenured_(tenured),
      base_(heap.range().begin),
      ring_(reserve_ring(heap)),
      to_young_(reserve_ring(heap)),
      cards_left_to_pause_(kCardsPerBuffer * refiners),
      refiners_(heap, refiners, true),
      idle_refiner_(heap.scheduler()) {
  heap.barriers().subscribe(*this, kAfterReferenceStore, regions.shift());
}

void CardLog::start() {
  refiners_.start();
  heap_.spawn(heap_.server().host(), [this] {
    while (true) {
      idle_refiner_.wait_until([this] { return needs_refining(); });
      refiners_.run("refine cards", [this](Worker& worker) { refine(worker); });
    }
  });
}

void CardLog::after_reference_store(Mutator& mutator, Address /*object*/, Address slot, Address /*value*/) {
  if (!regions_.contains(slot)) return;
  ThreadContext& thread = mutator.memory;
  const bool dirty = thread.load<std::uint8_t>(regions_.cards().card_of(slot)) != 0;
  if (regions_.of(slot).is_young()) return;
  thread.count(Op::kAtomic);  // The fence between the store and a second look at the card.
  if (dirty) return;
  regions_.cards().dirty(thread, slot);
  thread.count(Op::kQueue);
  thread.touch_to_write(place_of(oldest_entry_ + logged_.size()));
  logged_.push_back(card_of(slot));
  if (needs_refining()) idle_refiner_.wake_all();
}

bool CardLog::needs_refining() const {
  return static_cast<double>(logged_.size()) > cards_left_to_pause_ + 2 * kCardsPerBuffer;
}

void CardLog::refine(Worker& worker) {
  for (; static_cast<double>(logged_.size()) > cards_left_to_pause_; worker.pace()) {
    worker.count(Op::kQueue);
    worker.touch_to_read(place_of(oldest_entry_++));
    const Address begin = address_of(logged_.front());
    logged_.pop_front();
    // A marking cycle may have freed the region since.
    const Region& region = regions_.of(begin);
    if (!region.is_tenured() || !is_logged(begin)) continue;
    regions_.cards().set_all(worker, {begin, begin + kCardBytes}, false);
    regions_.scan(worker, {begin, std::min(begin + kCardBytes, region.space.top())},
                  [&](Address slot) { remember(worker, slot, worker.load_reference(slot)); });
  }
}

std::vector<Card> CardLog::take_logged(ThreadContext& thread) {
  for (std::size_t entry = 0; entry < logged_.size(); ++entry) thread.touch_to_read(place_of(oldest_entry_ + entry));
  std::vector<Card> cards(logged_.begin(), logged_.end());
  logged_.clear();
  oldest_entry_ = 0;
  return cards;
}

std::vector<Card> CardLog::take_refined(ThreadContext& thread) {
  std::vector<Card> cards = to_young_.read(thread);
  to_young_.clear();
  return cards;
}

void CardLog::adapt(std::size_t logged_cards, Seconds taken, Seconds allowed) {
  if (taken > allowed) {
    cards_left_to_pause_ *= 0.9;
  } else if (static_cast<double>(logged_cards) > cards_left_to_pause_) {
    cards_left_to_pause_ = std::max(1.5 * cards_left_to_pause_, cards_left_to_pause_ + 1);
  }
}

}  // namespace farheap::g1
