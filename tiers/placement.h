#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/parameter.h"
#include "tiers/address.h"

namespace farheap {

class DramCache;
class Server;
class Settings;
class ThreadContext;

/// One tier's memory at one socket.
struct Node {
  static constexpr std::uint64_t kUnlimited = ~std::uint64_t{0};

  std::string tier;
  int socket = 0;
  std::uint64_t capacity_pages = kUnlimited;
  std::uint64_t used_pages = 0;
  std::uint64_t peak_pages = 0;
  /// Room that is kept for bound pages which nobody has touched yet.
  std::uint64_t promised_pages = 0;

  std::uint64_t free_pages() const { return capacity_pages - used_pages - promised_pages; }
  bool has_room() const { return free_pages() > 0; }
};

/// How the OS places the pages of one server. Nodes are listed tier by tier, fastest first.
class Placement {
 public:
  virtual ~Placement() = default;

  /// A node with room for a page that a thread on `socket` has touched, if there is one.
  virtual std::optional<std::size_t> choose(const std::vector<Node>& nodes, PageNumber page, int socket) = 0;
  virtual bool may_use(const Node& /*node*/) const { return true; }

  /// Once the capacities are known. Throws Infeasible if the placement makes no sense on this server.
  virtual void settle(Server& /*server*/) {}
  /// A thread has missed its cache in a page that this placement watches.
  virtual void notice(ThreadContext& /*thread*/, PageNumber /*page*/) {}
  /// How long the kernel's own thread sleeps between two calls of `work_in_background`; 0 if there is none.
  virtual Seconds background_period() const { return 0; }
  virtual void work_in_background(ThreadContext& /*kernel*/) {}
  /// Not null where the first tier is only a cache of the others.
  virtual DramCache* dram_cache() { return nullptr; }
  /// The placement's own counts, by their column in summary.csv.
  virtual std::map<std::string, std::uint64_t> counts() const { return {}; }
};

using PlacementFactory = std::unique_ptr<Placement>(Settings& settings, const std::vector<Node>& nodes);

const std::vector<Choice<PlacementFactory>>& placement_choices();

// Each is defined in its own file.
Choice<PlacementFactory> tpp_choice();
Choice<PlacementFactory> memory_mode_choice();

/// The first tier from `first_node` on whose nodes have more than `spared` free pages; within it, the node at
/// `socket` before the others.
std::optional<std::size_t> nearest_with_room(const std::vector<Node>& nodes, int socket, std::size_t first_node = 0,
                                             std::uint64_t spared = 0);
/// Throws Infeasible unless the server has a slower tier behind its first, and no memory servers.
void require_two_tiers(const Server& server, const std::string& who);

}  // namespace farheap
