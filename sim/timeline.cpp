#include "sim/timeline.h"

#include "heap/heap.h"
#include "tiers/machine.h"
#include "tiers/machine_settings.h"

namespace farheap {
namespace {

constexpr std::size_t kMostSamples = 2000;

Bytes used_in(const Machine& machine, const std::string& tier) {
  std::uint64_t pages = 0;
  for (int index = 0; index < machine.server_count(); ++index) {
    for (const Node& node : machine.server(index).nodes()) pages += node.tier == tier ? node.used_pages : 0;
  }
  return pages * kPageBytes;
}

}  // namespace

Timeline::Timeline(const Machine& machine, std::vector<Heap*> heaps)
    : machine_(machine), heaps_(std::move(heaps)), channels_(machine.tier_names()) {
  if (machine.hosts.size() > 1) channels_.emplace_back("network");
  sample();
}

void Timeline::sample_if_due() {
  if (machine_.now < samples_.back().time + interval_) return;
  sample();
  if (samples_.size() <= kMostSamples) return;
  for (std::size_t kept = 1; 2 * kept < samples_.size(); ++kept) samples_[kept] = std::move(samples_[2 * kept]);
  samples_.resize((samples_.size() + 1) / 2);
  interval_ = machine_.now / static_cast<double>(samples_.size());
}

void Timeline::sample() {
  Sample& sample = samples_.emplace_back(Sample{machine_.now, {0}});
  for (const Heap* heap : heaps_) sample.occupancy[0] += heap->used_bytes();
  for (const Settings& tier : machine_.settings().tiers) sample.occupancy.push_back(used_in(machine_, tier.name));
  for (const std::string& channel : channels_) {
    const Traffic traffic = machine_.traffic_of(channel);
    sample.traffic.insert(sample.traffic.end(), {traffic.read, traffic.written});
  }
}

Table Timeline::finish() {
  if (machine_.now > samples_.back().time) sample();
  Table table{{"time_s", "heap_used_bytes"}};
  for (const Settings& tier : machine_.settings().tiers) table.columns.push_back(tier.name + "_used_bytes");
  for (const std::string& channel : channels_) {
    table.columns.insert(table.columns.end(), {channel + "_read_bandwidth", channel + "_write_bandwidth"});
  }
  for (std::size_t index = 1; index < samples_.size(); ++index) {
    const Sample& before = samples_[index - 1];
    const Sample& sample = samples_[index];
    std::vector<Cell>& row = table.rows.emplace_back(1, sample.time);
    row.insert(row.end(), sample.occupancy.begin(), sample.occupancy.end());
    for (std::size_t column = 0; column < sample.traffic.size(); ++column) {
      const Bytes moved = sample.traffic[column] - before.traffic[column];
      row.emplace_back(static_cast<double>(moved) / (sample.time - before.time));
    }
  }
  return table;
}

}  // namespace farheap
