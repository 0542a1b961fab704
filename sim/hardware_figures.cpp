#include "sim/hardware_figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tiers/machine.h"
#include "tiers/machine_settings.h"

namespace farheap {
namespace {

constexpr std::array<const char*, kCauseCount> kCauseNames{"mutator", "collector", "persistence", "os"};

/// What is left for a tier that holds whatever it must, or the most that it did hold.
Bytes capacity_of(const Server& server, const std::string& tier) {
  std::uint64_t pages = 0;
  std::uint64_t elsewhere = 0;
  bool unlimited = false;
  for (const Node& node : server.nodes()) {
    const bool fixed = node.capacity_pages != Node::kUnlimited;
    (node.tier == tier ? pages : elsewhere) += fixed ? node.capacity_pages : node.peak_pages;
    unlimited = unlimited || (node.tier == tier && !fixed);
  }
  const std::uint64_t whole = server.reserved_bytes() / kPageBytes;
  return (unlimited ? std::max(pages, whole - std::min(whole, elsewhere)) : pages) * kPageBytes;
}

Bytes capacity_of(const Machine& machine, const std::string& tier) {
  Bytes capacity = 0;
  Bytes reserved = 0;
  for (int index = 0; index < machine.server_count(); ++index) {
    capacity += capacity_of(machine.server(index), tier);
    reserved += machine.server(index).reserved_bytes();
  }
  if (tier != kFarTier) return capacity;
  const Settings& far = *machine.settings().memory_servers;
  return far.has("capacity") ? far.bytes_of("capacity", reserved) * machine.memory_server_count() : reserved;
}

/// A row for each tier or link, server and cause. Sockets are summed.
Table traffic_table(const Machine& machine) {
  Table table{{"tier", "server", "cause", "read_bytes", "write_bytes", "media_read_bytes", "media_write_bytes",
               "page_faults", "stall_s"}};
  const auto& channels = machine.channels;
  for (auto first = channels.begin(); first != channels.end();) {
    const auto end = std::find_if(first, channels.end(), [&](const Channel& channel) {
      return channel.name != first->name || channel.host != first->host;
    });
    for (std::size_t cause = 0; cause < kCauseCount; ++cause) {
      Traffic sum;
      std::for_each(first, end, [&](const Channel& channel) { sum += channel.traffic[cause]; });
      table.rows.push_back({first->name, machine.hosts[first->host].name, kCauseNames[cause], sum.read, sum.written,
                            sum.media_read, sum.media_written, sum.faults, sum.stall});
    }
    first = end;
  }
  return table;
}

}  // namespace

void report_hardware(const Machine& machine, RunResult& result) {
  for (const std::string& tier : machine.tier_names()) {
    const Traffic traffic = machine.traffic_of(tier);
    result.figures[tier + "_capacity_bytes"] = capacity_of(machine, tier);
    result.figures[tier + "_read_bytes"] = traffic.read;
    result.figures[tier + "_write_bytes"] = traffic.written;
    if (traffic.read + traffic.written > 0) continue;
    result.notes.push_back(fmt::format("the tier '{}' got no traffic, so its settings made no difference", tier));
  }
  const Traffic network = machine.traffic_of("network");
  result.figures["network_bytes"] = network.read + network.written;
  result.figures["page_faults"] = network.faults;
  for (const Cause cause : {kMutator, kCollector}) {
    const std::string name = kCauseNames[cause];
    result.figures[name + "_compute_s"] = machine.core_time[cause].compute;
    result.figures[name + "_cache_stall_s"] = machine.core_time[cause].cache_stall;
  }
  result.tables["tiers"] = traffic_table(machine);
}

}  // namespace farheap
