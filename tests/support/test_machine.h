#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tiers/machine.h"
#include "tiers/machine_settings.h"

namespace farheap {

using Values = std::vector<std::pair<std::string, std::string>>;

/// The settings of one entry on an axis.
template <typename Choices>
Settings choose(const Choices& choices, const std::string& name, const Values& values = {}) {
  Settings settings("test", chosen(choices, name).parameters, values);
  settings.name = name;
  return settings;
}

/// Describes a small machine without any YAML.
struct TestMachine : MachineSettings {
  /// Four cores and 256 KiB of last-level cache, and no tier yet.
  TestMachine() { with_cpu({{"cores", "4"}, {"llc", "256KiB"}}); }

  TestMachine& with_cpu(const Values& values) {
    for (const auto& [key, text] : values) cpu.set(key, text);
    return *this;
  }
  TestMachine& with_tier(const std::string& name, const Values& values = {}) {
    tiers.emplace_back(name, tier_parameters(), values).name = name;
    return *this;
  }
  TestMachine& with_memory_servers(const Values& values = {}) {
    memory_servers.emplace("memory_servers", memory_server_parameters(), values);
    return *this;
  }
  TestMachine& with_placement(const std::string& name, const Values& values = {}) {
    placement = choose(placement_choices(), name, values);
    return *this;
  }

  Settings placement = choose(placement_choices(), "first-touch");
};

}  // namespace farheap
