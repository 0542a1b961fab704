#pragma once

#include <string>
#include <vector>

#include "base/units.h"

namespace farheap {

/// One NUMA node's memory, as the cores of the home node see it.
struct MeasuredNode {
  int number = 0;
  bool has_cpus = false;
  Bytes capacity = 0;
  Seconds latency = 0;  ///< Of a dependent load.
  double read_bandwidth = 0;
  double write_bandwidth = 0;
};

struct HostMeasurement {
  int sockets = 1;  ///< Nodes with CPUs.
  int cores = 1;    ///< Of the home node, not counting hyperthreads.
  int threads = 1;  ///< That drew on the bandwidth.
  double frequency = 0;
  /// As the system states them; 0 if it does not.
  Bytes stated_core_cache = 0;
  Bytes stated_llc = 0;
  /// The latency of a dependent load in working sets that double in size.
  std::vector<std::pair<Bytes, Seconds>> latency_curve;
  /// For one core on the home node: the time per load when many are independent, and the rate of a stream.
  Seconds independent_load_time = 0;
  double core_bandwidth = 0;
  /// The home node first: the one where this process was running.
  std::vector<MeasuredNode> nodes;
  std::vector<std::string> not_measured;
};

/// Takes a few seconds for each node. Other load on the host makes it look slower.
HostMeasurement measure_host();

}  // namespace farheap
