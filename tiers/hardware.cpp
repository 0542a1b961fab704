#include "tiers/hardware.h"

#include <algorithm>
#include <bit>

#include "tiers/machine_settings.h"

namespace farheap {
namespace {

Parameters joined(Parameters first, const Parameters& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Bytes power_of_two(const Settings& settings, const char* key) {
  if (!std::has_single_bit(settings.unscaled_bytes(key))) throw settings.infeasible(key, "must be a power of two");
  return std::bit_floor(settings.bytes(key));
}

Crowding read_crowding(const Settings& settings, const char* floor) {
  const Crowding crowding{static_cast<int>(settings.integer("crowded_from")),
                          static_cast<int>(settings.integer("crowded_at")), settings.real(floor)};
  if (crowding.to_threads <= crowding.from_threads) {
    throw settings.infeasible("crowded_at", "must be more threads than crowded_from");
  }
  return crowding;
}

}  // namespace

// The defaults here are those of configs/devices/ddr4.yaml and configs/machines/, which name the sources.

const Parameters& device_parameters() {
  static const Parameters parameters{
      {"read_latency", Kind::kSeconds, "101.5ns", "1ns", "1s", "Idle latency of a random load"},
      {"sequential_latency", Kind::kShare, "100%", "1%", "100%", "Latency within a stream, as a share of read_latency"},
      {"write_latency", Kind::kSeconds, "86.9ns", "1ns", "1s",
       "Time for the device to accept a written line; many are in flight at once"},
      {"read_bandwidth", Kind::kBandwidth, "105.6GB/s", "1MB/s", "100000GB/s", "Peak read rate, for each socket"},
      {"write_bandwidth", Kind::kBandwidth, "76.8GB/s", "1MB/s", "100000GB/s", "Peak write rate, for each socket"},
      {"transfer_unit", Kind::kBytes, "64B", "64B", "4KiB", "The least that the media reads or writes; a power of two"},
      {"loaded_latency", Kind::kReal, "1", "1", "100", "Read latency at peak bandwidth, as a multiple of idle"},
      {"mixed_cost", Kind::kShare, "100%", "0%", "100%",
       "How far reads and writes take turns: 100% on a shared bus, 0% at full duplex"},
      {"other_socket_latency", Kind::kSeconds, "0ns", "0ns", "1ms",
       "Added to socket_link.latency when a thread on another socket uses this device"},
      {"crowded_from", Kind::kInteger, "6", "1", "4096", "Writing threads beyond which write bandwidth falls"},
      {"crowded_at", Kind::kInteger, "24", "2", "4096", "Writing threads at which it has stopped falling"},
      {"crowded_bandwidth", Kind::kShare, "100%", "1%", "100%", "The share of write bandwidth that is left then"},
      {"static_w_per_gib", Kind::kReal, "0.375", "0", "1000", "Watts that each GiB of capacity draws, used or not"},
      {"read_pj_per_bit", Kind::kReal, "18.75", "0", "1e9", "Picojoules for each bit that the media reads"},
      {"write_pj_per_bit", Kind::kReal, "18.75", "0", "1e9", "Picojoules for each bit that the media writes"},
      {"endurance", Kind::kReal, kUnset, "1", "1e30",
       "Writes that a cell lasts; unset for a device that does not wear"},
  };
  return parameters;
}

const Parameters& tier_parameters() {
  static const Parameters parameters = joined(
      {{"device", Kind::kText, "ddr4", "", "", "A device preset, or the path of a device file"},
       scaled({"capacity", Kind::kBytesOrShare, kAuto, "4KiB", "1024TiB",
               "A size, or a share of the heap with its side tables and off-heap pages; auto holds whatever it must"})},
      device_parameters());
  return parameters;
}

const Parameters& memory_server_parameters() {
  static const Parameters parameters =
      joined({{"count", Kind::kInteger, "2", "1", "64", "Memory servers"},
              {"cores", Kind::kInteger, "2", "1", "1024", "Cores of each"},
              {"frequency", Kind::kFrequency, "1.2GHz", "10MHz", "100GHz", "Their clock rate"},
              scaled({"llc", Kind::kBytes, "20MiB", "64KiB", "4GiB", "Last-level cache of each"})},
             tier_parameters());
  return parameters;
}

const Parameters& cpu_parameters() {
  static const Parameters parameters{
      {"servers", Kind::kInteger, "1", "1", "64", "CPU servers, each with its own tiers and heap"},
      {"sockets", Kind::kInteger, "1", "1", "8", "Sockets of each server; every tier is split evenly among them"},
      {"cores", Kind::kInteger, "24", "1", "1024", "Cores of each socket"},
      {"frequency", Kind::kFrequency, "2.4GHz", "10MHz", "100GHz", "Clock rate"},
      scaled({"core_cache", Kind::kBytes, "1MiB", "4KiB", "16MiB",
              "Each core's own cache: a power of two, of which at most a quarter of llc is used"}),
      scaled({"llc", Kind::kBytes, "36608KiB", "64KiB", "4GiB", "Last-level cache of each socket"}),
      {"llc_latency", Kind::kSeconds, "20ns", "0ns", "1ms", "Latency of a load that hits the last-level cache"},
      {"independent_lines", Kind::kReal, "10", "1", "1000", "Misses that a core overlaps: stores and prefetches"},
      {"streamed_lines", Kind::kReal, "10", "1", "1000", "Lines that a core has in flight in a sequential stream"},
      {"written_lines", Kind::kReal, "6", "1", "1000", "Flushed or non-temporal lines that a core has in flight"},
      {"evicted_lines", Kind::kReal, "48", "1", "1000", "Write-backs from the caches that a core has in flight"},
  };
  return parameters;
}

const Parameters& socket_link_parameters() {
  static const Parameters parameters{
      {"latency", Kind::kSeconds, "38ns", "0ns", "1ms", "Added to each access to another socket's memory"},
      {"bandwidth", Kind::kBandwidth, "30.3GB/s", "1MB/s", "100000GB/s", "Into each socket, and as much out of it"},
  };
  return parameters;
}

const Parameters& network_parameters() {
  static const Parameters parameters{
      {"latency", Kind::kSeconds, "3.4us", "0ns", "1s", "Round trip of a request; a one-way message takes half"},
      {"bandwidth", Kind::kBandwidth, "12.5GB/s", "1MB/s", "100000GB/s", "Of each server's link, in each direction"},
  };
  return parameters;
}

const Parameters& paging_parameters() {
  static const Parameters parameters{
      {"fault_cost", Kind::kSeconds, "2.2us", "0ns", "1s", "Kernel time for a page fault, beside its transfer"},
      {"readahead", Kind::kInteger, "8", "1", "512", "Most pages that one fault fetches; 1 turns readahead off"},
      {"readahead_hit_cost", Kind::kSeconds, "1us", "0ns", "1s", "Kernel time to map a page that readahead fetched"},
      {"clean_eviction", Kind::kSeconds, "1.5us", "0ns", "1s", "Time that a clean page holds the shared eviction path"},
      {"dirty_eviction", Kind::kSeconds, "3us", "0ns", "1s", "The same for a dirty page"},
      {"write_back_stall", Kind::kSeconds, "2.9us", "0ns", "1s", "Added to a fault that evicts a dirty page"},
      {"clean_contention", Kind::kSeconds, "2us", "0ns", "1s",
       "Added to evicting a clean page, times the square root of the other threads in a fault"},
      {"dirty_contention", Kind::kSeconds, "5.8us", "0ns", "1s", "The same for a dirty page"},
      {"crowded_from", Kind::kInteger, "9", "1", "4096", "Evicting threads beyond which the eviction rate falls"},
      {"crowded_at", Kind::kInteger, "12", "2", "4096", "Evicting threads at which it has stopped falling"},
      {"crowded_rate", Kind::kShare, "70%", "1%", "100%", "The share of the eviction rate that is left then"},
  };
  return parameters;
}

double Crowding::share_left(int threads) const {
  const double progress = static_cast<double>(threads - from_threads) / (to_threads - from_threads);
  return 1 - (1 - floor) * std::clamp(progress, 0.0, 1.0);
}

Device::Device(const Settings& settings)
    : read_latency(settings.real("read_latency")),
      sequential_latency(read_latency * settings.real("sequential_latency")),
      write_latency(settings.real("write_latency")),
      read_bandwidth(settings.real("read_bandwidth")),
      write_bandwidth(settings.real("write_bandwidth")),
      transfer_unit(power_of_two(settings, "transfer_unit")),
      loaded_latency(settings.real("loaded_latency")),
      mixed_cost(settings.real("mixed_cost")),
      other_socket_latency(settings.real("other_socket_latency")),
      writers(read_crowding(settings, "crowded_bandwidth")) {}

Cpu::Cpu(const Settings& cpu, const Settings& server)
    : cores(static_cast<int>(server.integer("cores"))),
      frequency(server.real("frequency")),
      core_cache(power_of_two(cpu, "core_cache")),
      llc(server.bytes("llc")),
      llc_latency(cpu.real("llc_latency")),
      independent_lines(cpu.real("independent_lines")),
      streamed_lines(cpu.real("streamed_lines")),
      written_lines(cpu.real("written_lines")),
      evicted_lines(cpu.real("evicted_lines")) {
  // A small last-level cache is asked for to make a small program miss, so the core's own must not hide it.
  core_cache = std::min(core_cache, std::bit_floor(llc / 4));
}

Link::Link(const Settings& settings) : latency(settings.real("latency")), bandwidth(settings.real("bandwidth")) {}

PagingCosts::PagingCosts(const Settings& settings)
    : fault(settings.real("fault_cost")),
      readahead_hit(settings.real("readahead_hit_cost")),
      clean_eviction(settings.real("clean_eviction")),
      dirty_eviction(settings.real("dirty_eviction")),
      write_back_stall(settings.real("write_back_stall")),
      clean_contention(settings.real("clean_contention")),
      dirty_contention(settings.real("dirty_contention")),
      evictors(read_crowding(settings, "crowded_rate")),
      readahead_pages(static_cast<unsigned>(settings.integer("readahead"))) {}

}  // namespace farheap
