#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/config/layers.h"
#include "sim/config/presets.h"

namespace farheap {

/// Finds the presets and files that a config names. Each file is read once, so that all points of a sweep see the
/// same contents.
class Sources {
 public:
  struct Found {
    std::string name;  ///< The preset's name, or the file's stem.
    const Tree* contents;
    bool is_preset;
  };

  const Tree& file(const std::string& path, const Location& named_at = {});
  /// The preset or file that `reference` names. Throws an InputError with the nearest preset if there is neither.
  Found find(PresetKind kind, const Assignment& reference);
  /// The layers of the machine that `base` names, after those of its own bases.
  Layers machine(const Assignment& base, int depth = 0);
  /// The absolute path of the input file that `assignment` names, which must exist.
  std::string input(const Assignment& assignment);

  /// Absolute paths of every file read or named so far.
  const std::set<std::string>& paths() const { return paths_; }

 private:
  std::map<std::string, Tree> files_;
  std::set<std::string> paths_;
};

/// Throws an InputError once a chain of `base` keys is so long that it must be a loop.
void check_base_depth(int depth, const Tree& base);

}  // namespace farheap
