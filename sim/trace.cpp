#include "sim/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "report/pauses.h"
#include "sim/simgrid_scheduler.h"
#include "tiers/machine.h"
#include "tiers/pricing.h"
#include "tiers/thread_context.h"

namespace farheap {
namespace {

constexpr std::size_t kMostSlices = 20000;
constexpr std::size_t kMostRecords = 5000;
constexpr std::size_t kMostStretches = 512;

/// The events of a trace, each already as text.
class Events {
 public:
  void name(const char* what, int host, std::size_t track, const std::string& name) {
    add({{"ph", "M"}, {"name", what}, {"pid", host + 1}, {"tid", track}, {"args", {{"name", name}}}});
  }
  /// Returns the new track's number.
  std::size_t add_track(int host, const std::string& title) {
    name("thread_name", host, ++last_track_, title);
    return last_track_;
  }
  void slice(int host, std::size_t track, const std::string& name, Seconds start, Seconds end,
             const nlohmann::json& arguments) {
    // A nanosecond is left free, so that rounding never makes neighbours overlap.
    add({{"ph", "X"},
         {"name", name},
         {"pid", host + 1},
         {"tid", track},
         {"ts", nanoseconds(start) / 1e3},
         {"dur", std::max(0.0, nanoseconds(end) - nanoseconds(start) - 1) / 1e3},
         {"args", arguments}});
  }
  void counter(int host, const std::string& name, const char* unit, Seconds time, double value) {
    add({{"ph", "C"}, {"name", name}, {"pid", host + 1}, {"ts", nanoseconds(time) / 1e3}, {"args", {{unit, value}}}});
  }
  std::string text() const { return fmt::format("{{\"traceEvents\":[\n{}\n]}}\n", fmt::join(events_, ",\n")); }

 private:
  static double nanoseconds(Seconds time) { return std::round(time * 1e9); }
  void add(const nlohmann::json& event) { events_.push_back(event.dump()); }

  std::vector<std::string> events_;
  std::size_t last_track_ = 1000;  // Above every process.
};

template <typename Record>
std::vector<Record> longest(std::vector<Record> records) {
  std::ranges::stable_sort(records, std::greater(), &Record::duration);
  records.resize(std::min(records.size(), kMostRecords));
  std::ranges::stable_sort(records, {}, &Record::start);
  return records;
}

void add_collections(Events& events, const Machine& machine, const RunResult& result) {
  std::map<std::pair<int, std::string>, std::size_t> tracks;
  const auto track = [&](int host, const std::string& name) {
    std::size_t& number = tracks[{host, name}];
    if (number == 0) number = events.add_track(host, name);
    return number;
  };
  for (const PauseRecord& pause : longest(result.pauses)) {
    events.slice(pause.server, track(pause.server, "pauses"), kind_name(pause.kind) + " pause", pause.start,
                 pause.start + pause.duration,
                 {{"cause", pause.cause}, {"used_before", pause.used_before}, {"used_after", pause.used_after}});
  }
  for (const PhaseRecord& phase : longest(result.phases)) {
    const auto host =
        static_cast<int>(std::ranges::find(machine.hosts, phase.server, &Host::name) - machine.hosts.begin());
    events.slice(host, track(host, phase.concurrent ? "concurrent " + phase.name : "phases"), phase.name, phase.start,
                 phase.start + phase.duration, {{"cpu_s", phase.cpu}});
  }
}

}  // namespace

Seconds Trace::now() const { return machine_.now - origin_; }

void Trace::restart() {
  origin_ = machine_.now;
  for (Track& track : tracks_) track.slices.clear();
  slice_count_ = 0;
  traffic_.clear();
}

Trace::Track& Trace::track_of(const ThreadContext& thread) {
  static constexpr std::array<const char*, kCauseCount> kThreads = {"mutator", "GC worker", "persistence", "OS"};
  static constexpr std::array<const char*, kCauseCount> kActivities = {"run", "collect", "persist", "kernel"};
  const int host = thread.processor().host;
  const ActorId actor = scheduler_.current();
  // A gang's first worker runs on whichever actor stopped the world, so workers are told apart by their contexts.
  const std::uintptr_t identity = thread.cause == kCollector ? reinterpret_cast<std::uintptr_t>(&thread) : actor;
  const auto [entry, is_new] = track_indexes_.try_emplace({host, thread.cause, identity});
  if (!is_new) return tracks_[entry->second];
  const char* activity = kActivities[thread.cause];
  int earlier = 0;
  for (std::size_t& index = entry->second; index < tracks_.size(); ++index) {
    Track& track = tracks_[index];
    if (track.host != host || track.activity != activity) continue;
    ++earlier;
    if (thread.cause == kCollector || !scheduler_.has_ended(track.actor)) continue;
    track.actor = actor;  // Mutators come and go, so a new one takes over the track of one that has ended.
    return track;
  }
  return tracks_.emplace_back(Track{host, fmt::format("{} {}", kThreads[thread.cause], earlier), activity, actor});
}

void Trace::append(Track& track, const Slice& slice) {
  if (track.slices.empty() || slice.start - track.slices.back().end > hidden_gap_) {
    track.slices.push_back(slice);
    ++slice_count_;
    return;
  }
  track.slices.back().end = slice.end;
  track.slices.back().busy += slice.busy;
}

void Trace::carry(int host, const std::string& name, Bytes bytes, Seconds start) {
  if (bytes == 0) return;
  std::vector<double>& stretches = traffic_[{host, name}];
  stretches.resize(kMostStretches);
  const double from = start / stretch_;
  const double to = now() / stretch_;
  for (auto index = static_cast<std::size_t>(from); static_cast<double>(index) < to; ++index) {
    const auto begin = static_cast<double>(index);
    stretches[index] += static_cast<double>(bytes) * (std::min(to, begin + 1) - std::max(from, begin)) / (to - from);
  }
}

void Trace::add(const ThreadContext& thread, const Bill& bill, Seconds start) {
  start = std::max(0.0, start - origin_);
  if (now() <= start) return;
  append(track_of(thread), {start, now(), now() - start});
  while (slice_count_ > kMostSlices + tracks_.size()) {
    hidden_gap_ *= 2;
    slice_count_ = 0;
    for (Track& track : tracks_) {
      for (const Slice& slice : std::exchange(track.slices, {})) append(track, slice);
    }
  }
  for (; now() / stretch_ > kMostStretches; stretch_ *= 2) {
    for (auto& [key, stretches] : traffic_) {
      for (std::size_t i = 1; i < kMostStretches; ++i) stretches[i / 2] += std::exchange(stretches[i], 0);
    }
  }
  for (const Leg& leg : bill.legs) {
    const Channel& channel = machine_.channels[leg.channel];
    if (leg.channel == machine_.hosts[channel.host].network_channel) continue;
    carry(channel.host, channel.name, leg.traffic.read + leg.traffic.written, start);
  }
  for (const Transfer& transfer : bill.transfers) {
    carry(transfer.from, "link out", transfer.bytes, start);
    carry(transfer.to, "link in", transfer.bytes, start);
  }
}

std::string Trace::json(const RunResult& result) const {
  Events events;
  for (int host = 0; host < std::ssize(machine_.hosts); ++host) {
    events.name("process_name", host, 0, machine_.hosts[host].name);
  }
  add_collections(events, machine_, result);
  for (const Track& track : tracks_) {
    const std::size_t number = events.add_track(track.host, track.name);
    for (const Slice& slice : track.slices) {
      events.slice(track.host, number, track.activity, slice.start, slice.end,
                   {{"busy_percent", std::round(100 * slice.busy / (slice.end - slice.start))}});
    }
  }
  for (const auto& [key, stretches] : traffic_) {
    for (std::size_t i = 0; i < kMostStretches && static_cast<double>(i) * stretch_ < now(); ++i) {
      if (i > 0 && stretches[i] == stretches[i - 1]) continue;
      events.counter(key.first, key.second, "MB/s", static_cast<double>(i) * stretch_,
                     std::round(stretches[i] / stretch_ / 1e3) / 1e3);
    }
  }
  return events.text();
}

}  // namespace farheap
