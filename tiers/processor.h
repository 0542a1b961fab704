#pragma once

#include <deque>
#include <vector>

#include "tiers/channel.h"
#include "tiers/hardware.h"
#include "tiers/last_level_cache.h"

namespace farheap {

class Server;

/// How a processor reaches one memory node. Channels are indexes into `Machine::channels`.
struct Route {
  Device device;
  int channel;
  bool crosses_sockets;
};

/// A core's cache, and the threads that share it.
struct Core {
  std::vector<std::uint32_t> cache_tags;
  std::array<int, kCauseCount> threads{};
};

/// Where threads run: one socket of a CPU server, or a memory server.
struct Processor {
  static constexpr int kNone = -1;

  Cpu cpu;
  LastLevelCache cache;
  int host;
  int socket = 0;
  Server* server = nullptr;  ///< Null on a memory server, whose one node holds every page that it reads.
  std::vector<Route> routes;
  int socket_link_channel = kNone;
  std::deque<Core> cores;  ///< Those that have had a thread.
};

}  // namespace farheap
