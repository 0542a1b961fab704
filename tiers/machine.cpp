#include "tiers/machine.h"

#include <algorithm>

#include "base/names.h"
#include "tiers/machine_settings.h"

namespace farheap {

Machine::Machine(const MachineSettings& settings, Settings& placement)
    : cycles(read_op_cycles(settings.costs)),
      socket_link(settings.socket_link),
      network(settings.network),
      paging(settings.paging),
      disk(settings.disk),
      settings_(std::make_unique<MachineSettings>(settings)) {
  for (const Settings& tier : settings.tiers) {
    for (const char* taken : {kFarTier, "disk", "network", "eviction", "socket_link"}) {
      if (tier.name == taken) throw tier.infeasible("device", "the results use this name; call the tier another");
    }
  }
  for (std::uint64_t index = 0; index < settings.cpu.integer("servers"); ++index) add_server(placement);
  if (!settings.memory_servers) return;
  const auto count = static_cast<int>(settings.memory_servers->integer("count"));
  for (int index = 0; index < count; ++index) add_memory_server(index);
}

Machine::~Machine() = default;

int Machine::add_host(std::string name) {
  const auto host = static_cast<int>(hosts.size());
  hosts.push_back({std::move(name)});
  if (settings_->memory_servers || settings_->cpu.integer("servers") > 1) {
    hosts.back().network_channel = add_channel("network", host);
  }
  return host;
}

int Machine::add_channel(std::string name, int host, double mixed_cost, Crowding crowding) {
  channels.push_back({std::move(name), host, mixed_cost, crowding});
  return static_cast<int>(channels.size()) - 1;
}

void Machine::add_server(Settings& placement) {
  const int host = add_host("cpu" + std::to_string(servers_.size()));
  Server& server = *servers_.emplace_back(std::make_unique<Server>(*this, host, *settings_, placement));
  const Cpu cpu(settings_->cpu, settings_->cpu);
  const auto sockets = static_cast<int>(settings_->cpu.integer("sockets"));
  for (int socket = 0; socket < sockets; ++socket) {
    processors_.push_back({cpu, LastLevelCache(cpu.llc), host, socket, &server});
    server.sockets_.push_back(&processors_.back());
  }
  for (const Settings& tier : settings_->tiers) {
    const Device device(tier);
    for (int socket = 0; socket < sockets; ++socket) {
      const int channel = add_channel(tier.name, host, device.mixed_cost, device.writers);
      for (Processor* from : server.sockets_) from->routes.push_back({device, channel, from->socket != socket});
    }
  }
  if (sockets > 1) {
    for (Processor* socket : server.sockets_) socket->socket_link_channel = add_channel("socket_link", host, 0);
  }
  if (settings_->memory_servers) hosts[host].eviction_channel = add_channel("eviction", host, 1, paging.evictors);
  hosts[host].disk_channel = add_channel("disk", host, disk.mixed_cost, disk.writers);
}

void Machine::add_memory_server(int index) {
  const int host = add_host("memory" + std::to_string(index));
  const Cpu cpu(settings_->cpu, *settings_->memory_servers);
  const Device device(*settings_->memory_servers);
  processors_.push_back({cpu, LastLevelCache(cpu.llc), host});
  processors_.back().routes.push_back({device, add_channel(kFarTier, host, device.mixed_cost, device.writers), false});
  memory_servers_.push_back(&processors_.back());
}

void Machine::settle_capacities() {
  for (const auto& server : servers_) server->settle_capacities(*settings_);
}

void Machine::start() {
  addresses_.map();
  for (const auto& server : servers_) server->start(*settings_);
  running_ = true;
}

std::vector<std::string> Machine::tier_names() const {
  std::vector<std::string> names = names_of(settings_->tiers);
  if (settings_->memory_servers) names.emplace_back(kFarTier);
  return names;
}

Traffic Machine::traffic_of(const std::string& name) const {
  Traffic sum;
  for (const Channel& channel : channels) {
    if (channel.name != name) continue;
    for (const Traffic& traffic : channel.traffic) sum += traffic;
  }
  return sum;
}

Bytes Machine::host_bytes() const {
  Bytes bytes = 0;
  for (const Processor& processor : processors_) bytes += LastLevelCache::host_bytes(processor.cpu.llc);
  for (const auto& server : servers_) {
    const std::uint64_t pages = server->reserved_bytes() / kPageBytes;
    constexpr Bytes kTablesPerPage = 40;
    bytes += pages * (kPageBytes + kTablesPerPage);
    if (keeps_far_view) bytes += std::min(pages, server->usable_pages()) * kPageBytes;
  }
  return bytes;
}

}  // namespace farheap
