#include "tiers/pricing.h"

#include <algorithm>
#include <cmath>

#include "tiers/machine.h"
#include "tiers/thread_context.h"

namespace farheap {
namespace {

double real(std::uint64_t count) { return static_cast<double>(count); }

/// Measured curves rise gently up to about three quarters of peak bandwidth, then steeply, and level off at two to
/// four times the idle latency when the queues are full. `at_peak` is the value at a load of 1.
double latency_factor(const Load& load, double at_peak) {
  constexpr double kFullQueues = 1.15;
  const double busy = std::clamp(load.reading + load.writing, 0.0, kFullQueues);
  const double fourth = (busy * busy) * (busy * busy);
  return 1 + (at_peak - 1) * (0.4 * busy + 0.6 * fourth * fourth);
}

class Pricer {
 public:
  Pricer(const ThreadContext& thread, Bill& bill)
      : ledger_(thread.ledger),
        machine_(thread.machine()),
        processor_(thread.processor()),
        cpu_(processor_.cpu),
        host_(machine_.hosts[processor_.host]),
        bill_(bill) {}

  void run() {
    bill_.legs.clear();
    bill_.transfers.clear();
    double cycles = 0;
    for (std::size_t op = 0; op < kOpCount; ++op) cycles += real(ledger_.operations[op]) * machine_.cycles[op];
    bill_.compute = cycles / cpu_.frequency;
    for (std::size_t node = 0; node < ledger_.nodes.size(); ++node)
      price_node(processor_.routes[node], ledger_.nodes[node]);
    price_paging();
    price_messages();
    price_disk();
    add_up_stalls();
    share_channels();
  }

 private:
  Leg& leg(int channel) {
    for (Leg& existing : bill_.legs) {
      if (existing.channel == channel) return existing;
    }
    return bill_.legs.emplace_back(Leg{channel});
  }

  Leg& use_device(int channel, const Device& device, const Traffic& traffic) {
    Leg& used = leg(channel);
    used.traffic += traffic;
    used.reading += real(traffic.media_read) / device.read_bandwidth;
    used.writing += real(traffic.media_written) / device.write_bandwidth;
    return used;
  }

  void price_node(const Route& route, const NodeCounts& counts) {
    const Device& device = route.device;
    const auto& [dependent, independent, streamed] = counts.misses;
    Traffic traffic;
    traffic.read =
        (dependent + independent + streamed + counts.unawaited_reads) * kLineBytes + counts.pages_read * kPageBytes;
    traffic.written = (counts.write_backs + counts.direct_writes) * kLineBytes + counts.pages_written * kPageBytes;
    if (traffic.read + traffic.written + counts.fences == 0) return;
    traffic.media_read =
        (counts.units_read + counts.unawaited_reads) * device.transfer_unit + counts.pages_read * kPageBytes;
    // A real cache evicts neighbouring lines at unrelated times, so each write-back costs a whole transfer unit.
    traffic.media_written =
        (counts.write_backs + counts.units_written) * device.transfer_unit + counts.pages_written * kPageBytes;

    // Little's law: a line takes the latency divided by the lines in flight, which are at least one transfer unit.
    const double unit_lines = real(device.transfer_unit / kLineBytes);
    const Seconds crossing = route.crosses_sockets ? machine_.socket_link.latency + device.other_socket_latency : 0;
    const double loaded = latency_factor(machine_.channels[route.channel].load, device.loaded_latency);
    traffic.stall =
        (real(dependent) + real(independent) / cpu_.independent_lines) * (device.read_latency * loaded + crossing);
    // A fence waits for the whole latency of the last write before it.
    const std::uint64_t unawaited_writes = counts.direct_writes - std::min(counts.direct_writes, counts.fences);
    traffic.stall += real(counts.fences) * (device.write_latency + crossing);
    use_device(route.channel, device, traffic).streaming +=
        real(streamed) / std::max(cpu_.streamed_lines, unit_lines) * (device.sequential_latency * loaded + crossing) +
        (real(unawaited_writes) / std::max(cpu_.written_lines, unit_lines) +
         real(counts.write_backs) / cpu_.evicted_lines) *
            (device.write_latency + crossing);

    if (!route.crosses_sockets) return;
    Leg& link = leg(processor_.socket_link_channel);
    link.traffic += {traffic.read, traffic.written};
    link.reading += real(traffic.read) / machine_.socket_link.bandwidth;
    link.writing += real(traffic.written) / machine_.socket_link.bandwidth;
  }

  void transfer(int from, int to, Bytes bytes) {
    if (bytes == 0) return;
    bill_.transfers.push_back({from, to, bytes});
    // Booked once, at the end where this thread runs.
    Traffic& traffic = leg(host_.network_channel).traffic;
    (to == processor_.host ? traffic.read : traffic.written) += bytes;
  }

  void price_paging() {
    std::uint64_t faults = 0;
    for (std::size_t index = 0; index < ledger_.memory_servers.size(); ++index) {
      const FarCounts& counts = ledger_.memory_servers[index];
      const Bytes in = counts.pages_in * kPageBytes;
      const Bytes out = counts.pages_out * kPageBytes;
      faults += counts.faults;
      if (in + out == 0) continue;
      const Processor& server = machine_.memory_server(static_cast<int>(index));
      use_device(server.routes[0].channel, server.routes[0].device, {in, out, in, out});
      transfer(server.host, processor_.host, in);
      transfer(processor_.host, server.host, out);
    }
    const PagingCounts& counts = ledger_.paging;
    const PagingCosts& costs = machine_.paging;
    const Seconds fault_stall =
        faults + counts.readahead_hits == 0
            ? 0
            : real(faults) * fault_time(machine_) + real(counts.readahead_hits) * costs.readahead_hit;
    if (fault_stall + counts.arrival_wait > 0) {
      Traffic& traffic = leg(host_.network_channel).traffic;
      traffic.faults += faults;
      traffic.stall += fault_stall + counts.arrival_wait;
    }
    if (counts.clean_evictions + counts.dirty_evictions > 0) {
      Leg& eviction = leg(host_.eviction_channel);
      eviction.writing =
          real(counts.clean_evictions) * costs.clean_eviction + real(counts.dirty_evictions) * costs.dirty_eviction;
      // Locks and TLB shootdowns: the measured cost grows with the root of the number of other threads in a fault.
      const double others = machine_.channels[host_.eviction_channel].load.faulting;
      eviction.traffic.stall =
          real(counts.dirty_evictions) * costs.write_back_stall +
          std::min(others, std::sqrt(others)) * (real(counts.clean_evictions) * costs.clean_contention +
                                                 real(counts.dirty_evictions) * costs.dirty_contention);
      eviction.faulting = eviction.traffic.stall + fault_stall;
    }
  }

  /// The messages of one quantum are posted together, so they share one latency.
  void price_messages() {
    Bytes bytes = 0;
    bool any = false;
    for (const Transfer& message : ledger_.messages) {
      if (message.from == message.to) continue;
      transfer(message.from, message.to, message.bytes);
      bytes += message.bytes;
      any = true;
    }
    if (!any) return;
    leg(host_.network_channel).traffic.stall += machine_.network.latency / 2 + real(bytes) / machine_.network.bandwidth;
  }

  void price_disk() {
    const DiskCounts& counts = ledger_.disk;
    if (counts.reads + counts.writes + counts.bytes_written == 0) return;
    const Device& disk = machine_.disk;
    Leg& used = use_device(host_.disk_channel, disk,
                           {counts.bytes_read, counts.bytes_written, counts.bytes_read, counts.bytes_written});
    used.traffic.faults = counts.faults;
    used.traffic.stall = real(counts.faults) * machine_.paging.fault + real(counts.reads) * disk.read_latency +
                         real(counts.writes) * disk.write_latency + used.reading + used.writing;
  }

  void add_up_stalls() {
    const auto& [dependent, independent, streamed] = ledger_.cache_hits;
    const Seconds cache_streaming = real(streamed) / cpu_.streamed_lines * cpu_.llc_latency;
    Seconds streaming = cache_streaming;
    for (const Leg& used : bill_.legs) streaming += used.streaming;
    // The prefetcher runs ahead while the core computes.
    const double exposed = streaming > bill_.compute ? 1 - bill_.compute / streaming : 0;
    bill_.cache_stall =
        (real(dependent) + real(independent) / cpu_.independent_lines) * cpu_.llc_latency + cache_streaming * exposed;
    bill_.duration = bill_.compute + bill_.cache_stall;
    for (Leg& used : bill_.legs) {
      used.traffic.stall += used.streaming * exposed;
      bill_.duration += used.traffic.stall;
    }
  }

  /// Corrects each leg for the crowd and the mix on its channel. No quantum is shorter than its longest leg.
  void share_channels() {
    Leg* longest = nullptr;
    for (Leg& used : bill_.legs) {
      if (used.reading + used.writing == 0) continue;
      const Channel& channel = machine_.channels[used.channel];
      used.writing /= channel.crowding.share_left(channel.load.writers + 1);
      const Seconds span = std::max(bill_.duration, used.reading + used.writing);
      const double reading = channel.load.reading + used.reading / span;
      const double writing = channel.load.writing + used.writing / span;
      const double overlapped = (1 - channel.mixed_cost) * std::min(reading, writing) / (reading + writing);
      used.reading *= 1 - overlapped;
      used.writing *= 1 - overlapped;
      if (longest == nullptr || used.reading + used.writing > longest->reading + longest->writing) longest = &used;
    }
    if (longest == nullptr) return;
    const Seconds overrun = std::max(0.0, longest->reading + longest->writing - bill_.duration);
    longest->traffic.stall += overrun;
    bill_.duration += overrun;
    for (Leg& used : bill_.legs) {
      const Load& others = machine_.channels[used.channel].load;
      used.load = others.reading + others.writing + (used.reading + used.writing) / bill_.duration;
    }
  }

  const Ledger& ledger_;
  const Machine& machine_;
  const Processor& processor_;
  const Cpu& cpu_;
  const Host& host_;
  Bill& bill_;
};

void add_load(Machine& machine, const Bill& bill, int sign) {
  for (const Leg& leg : bill.legs) {
    if (leg.reading + leg.writing == 0) continue;
    Load& load = machine.channels[leg.channel].load;
    load.reading = std::max(0.0, load.reading + sign * leg.reading / bill.duration);
    load.writing = std::max(0.0, load.writing + sign * leg.writing / bill.duration);
    load.faulting = std::max(0.0, load.faulting + sign * leg.faulting / bill.duration);
    if (leg.writing > 0) load.writers += sign;
  }
}

}  // namespace

void price(const ThreadContext& thread, Bill& bill) { Pricer(thread, bill).run(); }

Seconds fault_time(const Machine& machine) {
  return machine.paging.fault + machine.network.latency + kPageBytes / machine.network.bandwidth +
         machine.memory_server(0).routes[0].device.read_latency;
}

void begin_quantum(Machine& machine, const Bill& bill) { add_load(machine, bill, 1); }

void end_quantum(Machine& machine, const Bill& bill, Cause cause) {
  add_load(machine, bill, -1);
  machine.core_time[cause].compute += bill.compute;
  machine.core_time[cause].cache_stall += bill.cache_stall;
  for (const Leg& leg : bill.legs) machine.channels[leg.channel].traffic[cause] += leg.traffic;
}

}  // namespace farheap
