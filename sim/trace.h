#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "base/records.h"
#include "heap/scheduler.h"

namespace farheap {

class Machine;
class SimGridScheduler;
class ThreadContext;
struct Bill;

/// Records when each thread worked and what each channel carried. As the run grows it sees less detail, not more data.
class Trace {
 public:
  Trace(const Machine& machine, const SimGridScheduler& scheduler) : machine_(machine), scheduler_(scheduler) {}

  /// A quantum that ends now.
  void add(const ThreadContext& thread, const Bill& bill, Seconds start);
  /// Forgets a warm-up: time counts from now.
  void restart();
  /// The Trace Event format, which Perfetto opens. Each server is a process.
  std::string json(const RunResult& result) const;

 private:
  struct Slice {
    Seconds start;
    Seconds end;
    Seconds busy;
  };
  struct Track {
    int host;
    std::string name;
    const char* activity;
    ActorId actor;
    std::vector<Slice> slices;
  };

  Seconds now() const;
  Track& track_of(const ThreadContext& thread);
  void append(Track& track, const Slice& slice);
  void carry(int host, const std::string& name, Bytes bytes, Seconds start);

  const Machine& machine_;
  const SimGridScheduler& scheduler_;
  Seconds origin_ = 0;
  std::vector<Track> tracks_;
  std::map<std::tuple<int, int, std::uintptr_t>, std::size_t> track_indexes_;  // Only looked up, never iterated.
  std::size_t slice_count_ = 0;
  /// A thread's slices become one if no more than this lies between them.
  Seconds hidden_gap_ = 1e-9;
  /// Bytes in each stretch of time, by host and name.
  std::map<std::pair<int, std::string>, std::vector<double>> traffic_;
  Seconds stretch_ = 1e-6;
};

}  // namespace farheap
