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
    if (node.tier != tier && !server.placement().may_use(node)) continue;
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

Bytes peak_of(const Machine& machine, const std::string& tier) {
  Bytes peak = 0;
  for (int index = 0; index < machine.server_count(); ++index) {
    for (const Node& node : machine.server(index).nodes()) peak += node.tier == tier ? node.peak_pages * kPageBytes : 0;
  }
  return peak;
}

double access_energy(const Settings& device, const Traffic& traffic) {
  constexpr double kJoulesForBytes = 8e-12;
  return kJoulesForBytes * (static_cast<double>(traffic.media_read) * device.real("read_pj_per_bit") +
                            static_cast<double>(traffic.media_written) * device.real("write_pj_per_bit"));
}

/// A scaled run is a short stretch of the full-sized one, at its rates. So it has the full capacity to power and to
/// wear.
void report_energy_and_wear(const Machine& machine, Seconds time, Row& figures) {
  const MachineSettings& settings = machine.settings();
  const std::vector<std::string> tiers = machine.tier_names();
  double energy = 0;
  for (std::size_t index = 0; index < tiers.size(); ++index) {
    const std::string& tier = tiers[index];
    const Settings& device = index < settings.tiers.size() ? settings.tiers[index] : settings.memory_servers.value();
    const Traffic traffic = machine.traffic_of(tier);
    const auto capacity = static_cast<double>(capacity_of(machine, tier) * device.scale());
    const double standing = capacity / kGiB * device.real("static_w_per_gib") * time;
    figures[tier + "_static_j"] = standing;
    figures[tier + "_access_j"] = access_energy(device, traffic);
    energy += standing + access_energy(device, traffic);
    if (!device.has("endurance")) continue;
    figures[tier + "_wear_bytes"] = traffic.media_written;
    if (traffic.media_written == 0) continue;
    figures[tier + "_lifetime_s"] =
        capacity * device.real("endurance") / static_cast<double>(traffic.media_written) * time;
  }
  figures["energy_j"] = energy;
  const double disk = access_energy(settings.disk, machine.traffic_of("disk"));
  if (disk > 0) figures["disk_access_j"] = disk;
}

void report_placements(const Machine& machine, Row& figures) {
  std::map<std::string, std::uint64_t> sums;
  for (int index = 0; index < machine.server_count(); ++index) {
    for (const auto& [column, count] : machine.server(index).placement().counts()) sums[column] += count;
  }
  figures.insert(sums.begin(), sums.end());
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
    if (tier != kFarTier) result.figures[tier + "_peak_bytes"] = peak_of(machine, tier);
    if (traffic.read + traffic.written > 0) continue;
    result.notes.push_back(fmt::format("the tier '{}' got no traffic, so its settings made no difference", tier));
  }
  const Traffic network = machine.traffic_of("network");
  result.figures["network_bytes"] = network.read + network.written;
  result.figures["page_faults"] = network.faults + machine.traffic_of("disk").faults;
  std::uint64_t collector_faults = 0;
  for (const Channel& channel : machine.channels) collector_faults += channel.traffic[kCollector].faults;
  result.figures["collector_page_faults"] = collector_faults;
  for (const Cause cause : {kMutator, kCollector}) {
    const std::string name = kCauseNames[cause];
    result.figures[name + "_compute_s"] = machine.core_time[cause].compute;
    result.figures[name + "_cache_stall_s"] = machine.core_time[cause].cache_stall;
  }
  report_placements(machine, result.figures);
  if (const std::optional<double> time = number_in(cell_at(result.figures, "time_s"))) {
    report_energy_and_wear(machine, *time, result.figures);
  }
  result.tables["tiers"] = traffic_table(machine);
}

}  // namespace farheap
