#pragma once

#include "base/units.h"

namespace farheap {

class Settings;

/// A shared resource that gets slower when too many threads use it at once.
struct Crowding {
  int from_threads = 1;
  int to_threads = 2;
  double floor = 1;  ///< The share of its rate that is left at `to_threads` and beyond.

  double share_left(int threads) const;
};

struct Device {
  explicit Device(const Settings& settings);

  Seconds read_latency;
  Seconds sequential_latency;
  Seconds write_latency;
  double read_bandwidth;
  double write_bandwidth;
  Bytes transfer_unit;
  double loaded_latency;
  double mixed_cost;
  Seconds other_socket_latency;
  Crowding writers;
};

/// The cores of one socket, or of a memory server.
struct Cpu {
  /// `server` states the cores, frequency and shared cache: a memory server has its own.
  Cpu(const Settings& cpu, const Settings& server);

  int cores;
  double frequency;
  Bytes core_cache;
  Bytes llc;
  Seconds llc_latency;
  double independent_lines;
  double streamed_lines;
  double written_lines;
  double evicted_lines;
};

struct Link {
  explicit Link(const Settings& settings);

  Seconds latency;
  double bandwidth;
};

/// What the kernel's swap path costs.
struct PagingCosts {
  explicit PagingCosts(const Settings& settings);

  Seconds fault;
  Seconds readahead_hit;
  Seconds clean_eviction;
  Seconds dirty_eviction;
  Seconds write_back_stall;
  Seconds clean_contention;
  Seconds dirty_contention;
  Crowding evictors;
  unsigned readahead_pages;
};

}  // namespace farheap
