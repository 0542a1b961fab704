#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "tiers/address_space.h"
#include "tiers/channel.h"
#include "tiers/operations.h"
#include "tiers/processor.h"
#include "tiers/server.h"

namespace farheap {

struct MachineSettings;

/// What the results call the memory servers' memory.
inline constexpr const char* kFarTier = "far";

/// A CPU server or a memory server, as the network sees it. Channels are indexes into `Machine::channels`.
struct Host {
  std::string name;
  int network_channel = Processor::kNone;
  int eviction_channel = Processor::kNone;
  int disk_channel = Processor::kNone;
};

/// Time that threads spent without touching a channel.
struct CoreTime {
  Seconds compute = 0;
  Seconds cache_stall = 0;
};

/// All the simulated hardware. Build it, reserve memory on its servers, then `settle_capacities` and `start`.
class Machine {
 public:
  Machine(const MachineSettings& settings, Settings& placement);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  void settle_capacities();
  void start();
  /// Spares the work of taking pages out of caches that nobody will use again.
  void stop() { running_ = false; }
  bool running() const { return running_; }
  /// The most host memory that the simulated memory and its model may take.
  Bytes host_bytes() const;

  Server& server(int index) const { return *servers_.at(index); }
  int server_count() const { return static_cast<int>(servers_.size()); }
  Processor& memory_server(int index) const { return *memory_servers_.at(index); }
  int memory_server_count() const { return static_cast<int>(memory_servers_.size()); }
  /// Addresses are dealt out to the memory servers in stripes.
  int memory_server_of(Address address) const { return static_cast<int>(address / stripe % memory_servers_.size()); }
  /// The CPU servers' tiers, then `kFarTier` if there are memory servers.
  std::vector<std::string> tier_names() const;
  /// Summed over all channels of that name, and all causes.
  Traffic traffic_of(const std::string& name) const;
  AddressSpace& addresses() { return addresses_; }
  const MachineSettings& settings() const { return *settings_; }

  const OpCycles cycles;
  const Link socket_link;
  const Link network;
  const PagingCosts paging;
  const Device disk;
  /// The CPU servers, then the memory servers.
  std::vector<Host> hosts;
  std::vector<Channel> channels;
  std::array<CoreTime, kCauseCount> core_time{};
  /// A collector whose regions each belong to one memory server sets this before the start.
  Bytes stripe = kMiB;
  /// Whether to keep, for each page, the bytes that its memory server holds. Set before the start.
  bool keeps_far_view = false;
  /// When the running thread's quantum began. The scheduler keeps it current.
  Seconds now = 0;

 private:
  void add_server(Settings& placement);
  void add_memory_server(int index);
  int add_host(std::string name);
  int add_channel(std::string name, int host, double mixed_cost = 1, Crowding crowding = {});

  std::unique_ptr<const MachineSettings> settings_;
  AddressSpace addresses_;
  std::deque<Processor> processors_;
  std::vector<std::unique_ptr<Server>> servers_;
  std::vector<Processor*> memory_servers_;
  bool running_ = false;
};

}  // namespace farheap
