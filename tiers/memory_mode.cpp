// Optane's Memory Mode: software sees only the second tier, and the memory controller caches its lines in the first.
// docs/placement.md lists the departures.

#include <fmt/core.h>

#include <algorithm>

#include "tiers/dram_cache.h"
#include "tiers/machine.h"
#include "tiers/machine_settings.h"

namespace farheap {
namespace {

class MemoryMode : public Placement {
 public:
  explicit MemoryMode(const std::vector<Node>& nodes) : dram_(nodes.front().tier), sockets_(nodes.back().socket + 1) {}

  void settle(Server& server) override {
    require_two_tiers(server, "memory-mode");
    const std::vector<Settings>& tiers = server.machine().settings().tiers;
    if (tiers.size() > 2) throw tiers[2].infeasible("device", "memory-mode works with two tiers, and this is a third");
    if (!tiers[0].has("capacity")) throw tiers[0].infeasible("capacity", "memory-mode needs the size of its cache");
    const PageNumber pages = page_of(server.machine().addresses().end());
    const std::uint64_t dram_pages = std::min<std::uint64_t>(server.nodes().front().capacity_pages, pages);
    if (server.reserved_bytes() / kPageBytes > dram_pages * DramCache::kMostRivals) {
      throw tiers[0].infeasible(
          "capacity", fmt::format("memory-mode needs a cache of at least 1/{} of the memory", DramCache::kMostRivals));
    }
    cache_.resize(pages, dram_pages, sockets_);
  }

  std::optional<std::size_t> choose(const std::vector<Node>& nodes, PageNumber page, int socket) override {
    const std::optional<std::size_t> node = nearest_with_room(nodes, socket, sockets_);
    if (node) cache_.give_frame(page, nodes[*node].socket);
    return node;
  }

  bool may_use(const Node& node) const override { return node.tier != dram_; }
  DramCache* dram_cache() override { return &cache_; }

 private:
  std::string dram_;
  int sockets_;
  DramCache cache_;
};

}  // namespace

Choice<PlacementFactory> memory_mode_choice() {
  return {"memory-mode",
          "Optane's Memory Mode: the first tier is a direct-mapped hardware cache of the second",
          {},
          [](Settings&, const std::vector<Node>& nodes) -> std::unique_ptr<Placement> {
            return std::make_unique<MemoryMode>(nodes);
          }};
}

}  // namespace farheap
