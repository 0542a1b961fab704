#include "workloads/heapdump/object_graph.h"

#include <algorithm>

namespace farheap {
namespace {

constexpr std::uint32_t kLongestReplacedArray = 1024;

using Index = ObjectGraph::Index;

/// Breadth-first, so that paths are as short as they can be.
class Search {
 public:
  explicit Search(RootedGraph& graph) : graph_(graph), holder_(static_cast<Index>(graph.objects.size())) {
    graph.steps.resize(graph.objects.size());
    is_near.resize(graph.objects.size());
    queue_.reserve(graph.objects.size());
  }

  bool has_reached(Index object) const { return graph_.steps[object].parent != ObjectGraph::kNone; }

  void hold(Index object) {
    if (!has_reached(object)) reach(object, {holder_, static_cast<Index>(held.size())});
    held.push_back(object);
  }

  void spread() {
    for (std::size_t depth = 1; done_ < queue_.size(); ++depth) {
      const std::size_t end = queue_.size();
      if (depth <= RootedGraph::kLongestPath) {
        for (std::size_t at = done_; at < end; ++at) is_near[queue_[at]] = true;
      }
      for (; done_ < end; ++done_) {
        prefetch();
        scan(queue_[done_]);
      }
    }
  }

  std::vector<Index> held;
  std::vector<bool> is_near;

 private:
  void reach(Index object, RootedGraph::Step step) {
    graph_.steps[object] = step;
    queue_.push_back(object);
  }

  /// A scan takes three dependent loads on the host. This starts each of them some objects ahead.
  void prefetch() const {
    constexpr std::size_t kAhead = 8;
    if (done_ + 3 * kAhead >= queue_.size()) return;
    __builtin_prefetch(&graph_.first_target[queue_[done_ + 3 * kAhead]]);
    __builtin_prefetch(graph_.targets_of(queue_[done_ + 2 * kAhead]).data());
    const std::span<const Index> targets = graph_.targets_of(queue_[done_ + kAhead]);
    if (!targets.empty() && targets[0] != ObjectGraph::kNone) __builtin_prefetch(&graph_.steps[targets[0]]);
  }

  void scan(Index object) {
    const std::span<const Index> targets = graph_.targets_of(object);
    for (Index slot = 0; slot < targets.size(); ++slot) {
      if (targets[slot] != ObjectGraph::kNone && !has_reached(targets[slot])) reach(targets[slot], {object, slot});
    }
  }

  RootedGraph& graph_;
  Index holder_;
  std::vector<Index> queue_;
  std::size_t done_ = 0;
};

/// Counts up to 2.
std::vector<std::uint8_t> count_referrers(const ObjectGraph& graph) {
  std::vector<std::uint8_t> counts(graph.objects.size());
  for (const Index target : graph.targets) {
    if (target != ObjectGraph::kNone && counts[target] < 2) ++counts[target];
  }
  return counts;
}

}  // namespace

RootedGraph::RootedGraph(ObjectGraph graph) : ObjectGraph(std::move(graph)) {
  std::vector<std::uint8_t> referrers = count_referrers(*this);
  Search search(*this);
  for (const Index root : roots) search.hold(root);
  search.spread();
  for (Index object = 0; object < objects.size(); ++object) {
    if (!search.has_reached(object)) unreached.push_back(object);
  }
  // First those that nothing points at; what is then left hangs from cycles.
  for (const bool in_cycle : {false, true}) {
    for (const Index object : unreached) {
      if (search.has_reached(object) || (!in_cycle && referrers[object] > 0)) continue;
      search.hold(object);
      search.spread();
    }
  }
  for (const Index object : search.held) referrers[object] = 0;
  near.reserve(objects.size());
  replaceable.reserve(objects.size());
  for (Index object = 0; object < objects.size(); ++object) {
    if (!search.is_near[object]) continue;
    near.push_back(object);
    if (referrers[object] == 1 && objects[object].length <= kLongestReplacedArray) replaceable.push_back(object);
  }
  objects.push_back({static_cast<Index>(Type::kReference), static_cast<std::uint32_t>(search.held.size())});
  targets.insert(targets.end(), search.held.begin(), search.held.end());
  first_target.push_back(static_cast<Index>(targets.size()));
}

}  // namespace farheap
