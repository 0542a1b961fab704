// TPP (Maruf et al., ASPLOS 2023): background reclaim demotes pages from the first tier's inactive list, and hint
// faults promote pages of the slower tiers that were used twice. docs/placement.md lists the departures.

#include <algorithm>
#include <deque>

#include "base/settings.h"
#include "tiers/machine.h"
#include "tiers/thread_context.h"

namespace farheap {
namespace {

/// How long a shortage of free pages may go unnoticed.
constexpr Seconds kReclaimPeriod = 1e-3;
/// Linux's SWAP_CLUSTER_MAX, and as many batches as the kernel's thread gets through between two looks at the clock.
constexpr std::uint64_t kMostDemotions = 32 * 8;

class Tpp : public Placement {
 public:
  Tpp(const Settings& settings, const std::vector<Node>& nodes)
      : headroom_(settings.real("headroom")),
        scan_pages_(settings.bytes("scan_size") / kPageBytes),
        scan_period_(settings.real("scan_period")),
        needs_two_faults_(settings.boolean("two_faults")),
        lists_(nodes.back().socket + 1) {}

  void settle(Server& server) override {
    require_two_tiers(server, "tpp");
    server_ = &server;
    flags_.resize(page_of(server.machine().addresses().end()));
    copies_.nodes.resize(server.nodes().size());
    const std::uint64_t capacity = server.nodes().front().capacity_pages;
    if (capacity == Node::kUnlimited) return;
    demotion_watermark_ =
        std::max<std::uint64_t>(1, static_cast<std::uint64_t>(headroom_ * static_cast<double>(capacity)));
  }

  std::optional<std::size_t> choose(const std::vector<Node>& nodes, PageNumber page, int socket) override {
    // New pages stop at a lower watermark, and leave the rest of the headroom to promotions.
    std::optional<std::size_t> node = nearest_with_room(nodes, socket, 0, demotion_watermark_ / 2);
    if (!node) node = nearest_with_room(nodes, socket);
    flags_[page] = (flags_[page] & kListed) | kPlacedHere;
    if (node && is_fast(*node)) enlist(page, lists_[*node].inactive);
    return node;
  }

  void notice(ThreadContext& thread, PageNumber page) override {
    server_->watch(page, false);
    // In the first tier that was only the accessed bit, which the hardware sets.
    if (is_fast(node_of(page).value())) return;
    thread.count(Op::kHintFault);
    ++hint_faults_;
    const bool was_active = (flags_[page] & kActive) != 0;
    flags_[page] |= kActive;
    const std::optional<std::size_t> node = nearest_with_room(server_->nodes(), thread.processor().socket);
    if ((needs_two_faults_ && !was_active) || !node || !is_fast(*node)) return;
    migrate(thread, page, *node);
    enlist(page, lists_[*node].active);
    ++promoted_;
  }

  Seconds background_period() const override {
    return behind_ ? kReclaimPeriod / 1000 : std::min(scan_period_, kReclaimPeriod);
  }

  void work_in_background(ThreadContext& kernel) override {
    behind_ = false;
    for (std::size_t node = 0; node < lists_.size(); ++node) reclaim(kernel, node);
    for (; scans_ + 1 <= kernel.machine().now / scan_period_; ++scans_) scan(kernel);
    kernel.ledger.nodes.swap(copies_.nodes);
  }

  std::map<std::string, std::uint64_t> counts() const override {
    return {{"hint_faults", hint_faults_}, {"promoted_pages", promoted_}, {"demoted_pages", demoted_}};
  }

 private:
  enum Flag : std::uint8_t { kPlacedHere = 1, kListed = 2, kActive = 4 };

  /// Oldest first. A page that has been discarded since is dropped when its turn comes.
  struct Lists {
    std::deque<PageNumber> active;
    std::deque<PageNumber> inactive;
  };

  bool is_fast(std::size_t node) const { return node < lists_.size(); }

  /// Nothing for a page that is nowhere, or that is not this placement's to move.
  std::optional<std::size_t> node_of(PageNumber page) const {
    const Node* node = (flags_[page] & kPlacedHere) != 0 ? server_->node_at(address_of(page)) : nullptr;
    if (node == nullptr || server_->is_bound(address_of(page))) return std::nullopt;
    return node - server_->nodes().data();
  }

  void enlist(PageNumber page, std::deque<PageNumber>& list) {
    if ((flags_[page] & kListed) == 0) list.push_back(page);
    flags_[page] |= kListed;
  }

  std::optional<PageNumber> take_oldest(ThreadContext& kernel, std::deque<PageNumber>& list) {
    const PageNumber page = list.front();
    list.pop_front();
    kernel.count(Op::kAtomic);
    flags_[page] &= ~kListed;
    const std::optional<std::size_t> node = node_of(page);
    return node && is_fast(*node) ? std::optional(page) : std::nullopt;
  }

  void reclaim(ThreadContext& kernel, std::size_t node) {
    auto& [active, inactive] = lists_[node];
    const auto is_short = [&] { return server_->nodes()[node].free_pages() < demotion_watermark_; };
    if (!is_short()) return;
    // Only pages that were inactive before this round are judged: the others have had no time to be used.
    std::uint64_t demotions = 0;
    while (is_short() && !inactive.empty() && !behind_) {
      const std::optional<PageNumber> page = take_oldest(kernel, inactive);
      if (!page) continue;
      const auto slower = nearest_with_room(server_->nodes(), static_cast<int>(node), lists_.size());
      if (!server_->is_watched(*page) || !slower) {
        enlist(*page, active);
        continue;
      }
      migrate(kernel, *page, *slower);
      flags_[*page] &= ~kActive;
      ++demoted_;
      behind_ = ++demotions == kMostDemotions;
    }
    while (inactive.size() < active.size()) {
      const std::optional<PageNumber> page = take_oldest(kernel, active);
      if (!page) continue;
      server_->watch(*page, true);
      enlist(*page, inactive);
    }
  }

  /// Unmaps the next pages of the slower tiers, so that their next use faults.
  void scan(ThreadContext& kernel) {
    std::uint64_t left = scan_pages_;
    for (std::size_t looked_at = 0; left > 0 && looked_at < flags_.size(); ++looked_at) {
      scanned_ = (scanned_ + 1) % flags_.size();
      const std::optional<std::size_t> node = node_of(scanned_);
      if (!node || is_fast(*node)) continue;
      kernel.count(Op::kAtomic);
      server_->watch(scanned_, true);
      --left;
    }
  }

  /// The thread spends the time. The copy's traffic is the kernel's, in its next quantum.
  void migrate(ThreadContext& thread, PageNumber page, std::size_t node) {
    thread.count(Op::kMigratePage);
    server_->move(page, node, copies_);
  }

  double headroom_;
  std::uint64_t scan_pages_;
  Seconds scan_period_;
  bool needs_two_faults_;
  Server* server_ = nullptr;
  std::uint64_t demotion_watermark_ = 0;
  std::vector<Lists> lists_;  // For each node of the first tier.
  std::vector<std::uint8_t> flags_;
  Ledger copies_;
  bool behind_ = false;
  PageNumber scanned_ = 0;
  double scans_ = 0;
  std::uint64_t hint_faults_ = 0;
  std::uint64_t promoted_ = 0;
  std::uint64_t demoted_ = 0;
};

}  // namespace

Choice<PlacementFactory> tpp_choice() {
  return {"tpp",
          "Linux's TPP: unused pages are demoted in the background, and hint faults promote used ones",
          {{"headroom", Kind::kShare, "2%", "0%", "50%", "The share of the first tier that demotion keeps free"},
           scaled({"scan_size", Kind::kBytes, "256MiB", "4KiB", "1024GiB",
                   "How much of the slower tiers one scan unmaps, to learn of its use"}),
           scaled({"scan_period", Kind::kSeconds, "1s", "10us", "1000s", "The time between two scans"}),
           {"two_faults", Kind::kBoolean, "true", "", "", "Promote a page only at its second hint fault"}},
          [](Settings& settings, const std::vector<Node>& nodes) -> std::unique_ptr<Placement> {
            return std::make_unique<Tpp>(settings, nodes);
          }};
}

}  // namespace farheap
