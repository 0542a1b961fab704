#pragma once

#include <string>
#include <vector>

#include "base/tree.h"
#include "sim/config.h"

namespace farheap {

/// One key of a Config.
struct ConfigValue {
  std::string key;  ///< Dotted.
  std::string text;
  /// The same for every spelling of the value: `1GiB` and `1024m`.
  std::string canonical;
  bool is_input_file = false;
  /// For a key that holds a list or map.
  Tree tree = {};

  /// As the member of a map that has this key.
  Tree as_member(std::string name) const;
};

/// Every key that has an effect, in the order of config.yaml. Loading them gives the same Config, and needs no
/// machine or device file.
std::vector<ConfigValue> config_values(Config config);
/// The values as nested maps.
Tree nest(const std::vector<ConfigValue>& values);

}  // namespace farheap
