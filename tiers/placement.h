#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/parameter.h"
#include "tiers/address.h"

namespace farheap {

class Settings;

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
};

using PlacementFactory = std::unique_ptr<Placement>(Settings& settings, const std::vector<Node>& nodes);

const std::vector<Choice<PlacementFactory>>& placement_choices();

}  // namespace farheap
