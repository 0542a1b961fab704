#include "tiers/placement.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"
#include "base/settings.h"
#include "tiers/machine.h"

namespace farheap {
namespace {

class FirstTouch : public Placement {
 public:
  std::optional<std::size_t> choose(const std::vector<Node>& nodes, PageNumber /*page*/, int socket) override {
    return nearest_with_room(nodes, socket);
  }
};

class Bind : public Placement {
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

  std::optional<std::size_t> choose(const std::vector<Node>& nodes, PageNumber /*page*/, int socket) override {
    const auto first = std::ranges::find(nodes, tier_, &Node::tier) - nodes.begin();
    const std::optional<std::size_t> nearest = nearest_with_room(nodes, socket_.value_or(socket), first);
    return nearest && may_use(nodes[*nearest]) ? nearest : std::nullopt;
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

std::optional<std::size_t> nearest_with_room(const std::vector<Node>& nodes, int socket, std::size_t first_node,
                                             std::uint64_t spared) {
  std::optional<std::size_t> best;
  for (std::size_t index = first_node; index < nodes.size(); ++index) {
    const Node& node = nodes[index];
    if (node.free_pages() <= spared) continue;
    if (!best || (node.socket == socket && node.tier == nodes[*best].tier)) best = index;
  }
  return best;
}

void require_two_tiers(const Server& server, const std::string& who) {
  if (server.machine().memory_server_count() > 0) {
    throw Infeasible(who + " needs two tiers of its own, and memory servers make them a cache");
  }
  if (server.nodes().front().tier != server.nodes().back().tier) return;
  throw Infeasible(who + " needs a machine with two tiers, such as dram-optane, dram-cxl or panthera-paper");
}

const std::vector<Choice<PlacementFactory>>& placement_choices() {
  using Made = std::unique_ptr<Placement>;
  static std::vector<Choice<PlacementFactory>> choices{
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
      tpp_choice(),
      memory_mode_choice(),
  };
  return choices;
}

}  // namespace farheap
