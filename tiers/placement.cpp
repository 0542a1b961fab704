#include "tiers/placement.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"
#include "base/settings.h"

namespace farheap {
namespace {

/// The fastest tier with room; within it, the thread's own socket before the others.
class FirstTouch : public Placement {
 public:
  std::optional<std::size_t> choose(const std::vector<Node>& nodes, PageNumber /*page*/, int socket) override {
    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      const Node& node = nodes[index];
      if (!node.has_room() || !may_use(node)) continue;
      if (!best || (node.tier == nodes[*best].tier && node.socket == socket)) best = index;
    }
    return best;
  }
};

class Bind : public FirstTouch {
 public:
  Bind(Settings& settings, const std::vector<Node>& nodes) {
    settings.fill("tier", nodes.back().tier);
    std::vector<std::string> tiers;
    for (const Node& node : nodes) {
      if (node.socket == 0) tiers.push_back(node.tier);
      if (same_name(node.tier, settings.text("tier"))) tier_ = node.tier;
    }
    if (tier_.empty()) {
      throw settings.infeasible("tier", fmt::format("this machine has no tier '{}'; it has {}", settings.text("tier"),
                                                    fmt::join(tiers, ", ")));
    }
    if (!settings.has("socket")) return;
    socket_ = static_cast<int>(settings.integer("socket"));
    if (socket_ > nodes.back().socket) {
      throw settings.infeasible("socket", fmt::format("this machine's last socket is {}", nodes.back().socket));
    }
  }

  bool may_use(const Node& node) const override {
    return node.tier == tier_ && node.socket == socket_.value_or(node.socket);
  }

 private:
  std::string tier_;
  std::optional<int> socket_;
};

class Interleave : public Placement {
 public:
  explicit Interleave(const Settings& settings)
      : chunk_pages_(std::max<Bytes>(1, settings.bytes("chunk") / settings.scale() / kPageBytes)) {}

  std::optional<std::size_t> choose(const std::vector<Node>& nodes, PageNumber page, int /*socket*/) override {
    for (std::size_t tried = 0; tried < nodes.size(); ++tried) {
      const std::size_t index = (page / chunk_pages_ + tried) % nodes.size();
      if (nodes[index].has_room()) return index;
    }
    return std::nullopt;
  }

 private:
  std::uint64_t chunk_pages_;
};

}  // namespace

const std::vector<Choice<PlacementFactory>>& placement_choices() {
  using Made = std::unique_ptr<Placement>;
  static const std::vector<Choice<PlacementFactory>> choices{
      {"first-touch",
       "Each page goes to the fastest tier that has room when it is first touched",
       {},
       [](Settings&, const std::vector<Node>&) -> Made { return std::make_unique<FirstTouch>(); }},
      {"bind",
       "Every page goes to one tier",
       {{"tier", Kind::kText, kAuto, "", "", "The tier's name; auto is the machine's last"},
        {"socket", Kind::kInteger, kAuto, "0", "7", "The socket whose memory to use; auto is the touching thread's"}},
       [](Settings& settings, const std::vector<Node>& nodes) -> Made {
         return std::make_unique<Bind>(settings, nodes);
       }},
      {"interleave",
       "Pages go to every tier and socket in turn; a full one is passed over",
       {{"chunk", Kind::kBytes, "4KiB", "4KiB", "1024GiB",
         "How much goes to one node before the next takes over; scale divides it, down to a page"}},
       [](Settings& settings, const std::vector<Node>&) -> Made { return std::make_unique<Interleave>(settings); }},
  };
  return choices;
}

}  // namespace farheap
