#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "heap/classes.h"

namespace farheap {

/// The shape of a dumped heap. It has no names and no values, so none can reach a result.
struct ObjectGraph {
  using Index = std::uint32_t;
  static constexpr Index kNone = ~Index{0};
  /// A type below this is an array, of the element `Type` with that number. The others count `classes` from here.
  static constexpr Index kFirstClass = static_cast<Index>(Type::kReference) + 1;

  struct Definition {
    Index parent = kNone;
    std::vector<Type> fields;
  };
  struct Object {
    Index type;
    std::uint32_t length;
  };

  /// Has an entry for each of the object's first reference slots.
  std::span<const Index> targets_of(Index object) const {
    return std::span(targets).subspan(first_target[object], first_target[object + 1] - first_target[object]);
  }

  std::vector<Definition> classes;
  /// In the dump's order, which follows their addresses.
  std::vector<Object> objects;
  std::vector<Index> first_target = {0};
  std::vector<Index> targets;
  std::vector<Index> roots;
};

/// A graph with one more object, an array that holds everything alive, and a path from there to each object.
struct RootedGraph : ObjectGraph {
  /// Finding an object costs a load for each step, so reads and replacements keep to those within this many.
  static constexpr std::size_t kLongestPath = 64;

  struct Step {
    Index parent = kNone;
    Index slot = 0;
  };

  explicit RootedGraph(ObjectGraph graph);
  Index holder() const { return static_cast<Index>(objects.size() - 1); }

  std::vector<Step> steps;
  /// The objects whose paths are short enough.
  std::vector<Index> near;
  /// Those of them that are small and have one reference to them, so that a copy can take their place.
  std::vector<Index> replaceable;
  /// The objects that the dump's own roots do not reach.
  std::vector<Index> unreached;
};

}  // namespace farheap
