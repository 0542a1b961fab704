#pragma once

#include <optional>
#include <vector>

#include "base/settings.h"

namespace farheap {

/// The keys of a device file.
const Parameters& device_parameters();
/// `machine.tiers.NAME`: `device`, `capacity`, and a device's keys, which override that device's file.
const Parameters& tier_parameters();
/// `machine.memory_servers`: like a tier, with `count`, `cores`, `frequency` and `llc`.
const Parameters& memory_server_parameters();
const Parameters& cpu_parameters();
const Parameters& socket_link_parameters();
const Parameters& network_parameters();
const Parameters& paging_parameters();
/// `machine.costs`: the cycles that each kind of operation takes.
const Parameters& cost_parameters();

/// The `machine` section of a config.
struct MachineSettings {
  Settings cpu{"machine.cpu", cpu_parameters()};
  Settings socket_link{"machine.socket_link", socket_link_parameters()};
  Settings network{"machine.network", network_parameters()};
  Settings paging{"machine.paging", paging_parameters()};
  Settings costs{"machine.costs", cost_parameters()};
  /// In the order written, which is the order in which `first-touch` fills them.
  std::vector<Settings> tiers;
  /// Present on a machine with far memory.
  std::optional<Settings> memory_servers;
  /// Block storage, with a tier's keys.
  Settings disk{"machine.disk", tier_parameters()};
};

}  // namespace farheap
