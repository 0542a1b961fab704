#pragma once

#include <string>
#include <vector>

#include "base/tree.h"

namespace farheap {

/// Who wrote a layer.
enum class Source { kPreset, kMachineFile, kUser, kSweep };

/// One key as one layer sets it. An empty key stands for the mention of the section itself.
struct Assignment {
  std::string section;  ///< A lower-case dotted path.
  std::string key;      ///< In lower case.
  Tree value;
  int layer = 0;
  Source source = Source::kUser;

  std::string full_key() const;
};

/// The files, `--set` options, swept values and case of one run, in the order in which they override each other.
class Layers {
 public:
  /// Adds the members of `map`, which lies at `path`, as one layer. Dotted keys and bare names are spelled out.
  /// Throws an InputError for a section that does not exist, and for a key that the layer sets twice.
  void add(const Tree& map, Source source = Source::kUser, const std::string& path = "");
  /// Puts all of `later` on top.
  void add(const Layers& later);

  const std::vector<Assignment>& all() const { return assignments_; }
  std::vector<const Assignment*> in(const std::string& section) const;
  /// The assignment of a key that wins, or null.
  const Assignment* last(const std::string& section, const std::string& key) const;

 private:
  void descend(const std::string& path, const std::string& key, const Tree& value, Source source);
  void enter(const std::string& path, const Tree& value, Source source);

  std::vector<Assignment> assignments_;
  int layer_count_ = 0;
};

}  // namespace farheap
