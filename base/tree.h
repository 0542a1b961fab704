#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/names.h"

namespace farheap {

/// A YAML value with its anchors and merges expanded, and the place where it was written.
struct Tree {
  enum class Type { kNull, kScalar, kList, kMap };

  static Tree scalar(std::string key, std::string text) { return {Type::kScalar, std::move(key), std::move(text)}; }
  static Tree map(std::string key = "") { return {Type::kMap, std::move(key)}; }
  static Tree list(std::string key) { return {Type::kList, std::move(key)}; }

  bool is_scalar() const { return type == Type::kScalar; }
  bool is_list() const { return type == Type::kList; }
  bool is_map() const { return type == Type::kMap; }
  bool is_null() const { return type == Type::kNull; }

  /// The member with this key in any letter case, or null.
  const Tree* find(std::string_view name) const {
    for (const Tree& child : children) {
      if (same_name(child.key, name)) return &child;
    }
    return nullptr;
  }

  Type type = Type::kNull;
  std::string key;  ///< For a member of a map.
  std::string text;
  std::vector<Tree> children;
  Location where;  ///< A member of a map stands on its key's line.
};

}  // namespace farheap
