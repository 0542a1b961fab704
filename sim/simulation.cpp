#include "sim/simulation.h"

#include <fmt/core.h>

#include <algorithm>

#include "heap/heap.h"
#include "heap/verifier.h"
#include "sim/config/schema.h"
#include "sim/hardware_figures.h"
#include "sim/simgrid_scheduler.h"
#include "sim/timeline.h"
#include "sim/warm_up.h"
#include "tiers/machine.h"
#include "tiers/thread_context.h"
#include "workloads/registry.h"

namespace farheap {
namespace {

void add(Cell& sum, std::uint64_t value) {
  const auto* earlier = std::get_if<std::uint64_t>(&sum);
  sum = value + (earlier != nullptr ? *earlier : 0);
}

/// Several servers' records, in the order of their starts.
template <typename Record>
void merge_into(std::vector<Record>& all, const std::vector<Record>& more) {
  all.insert(all.end(), more.begin(), more.end());
  std::stable_sort(all.begin(), all.end(), [](const Record& a, const Record& b) { return a.start < b.start; });
}

void report_heap(Heap& heap, bool verifies, RunResult& result) {
  add(result.figures["heap_bytes"], heap.range().size());
  add(result.figures["metadata_bytes"], heap.metadata_bytes());
  add(result.figures["allocated_objects"], heap.totals.allocated_objects);
  add(result.figures["allocated_bytes"], heap.totals.allocated_bytes);
  add(result.figures["promoted_bytes"], heap.totals.promoted_bytes);
  merge_into(result.pauses, heap.totals.pauses);
  merge_into(result.phases, heap.totals.phases);
  heap.collector().report(result);
  if (result.status != Status::kOk) return;
  const Census live = verifies ? verify(heap) : take_census(heap);
  add(result.figures["live_objects"], live.objects);
  add(result.figures["live_bytes"], live.bytes);
  add(result.figures["heap_used_end_bytes"], heap.used_bytes());
}

void report_gc_time(const Machine& machine, RunResult& result) {
  Seconds local = 0;
  Seconds remote = 0;
  for (const PhaseRecord& phase : result.phases) (phase.server.starts_with("cpu") ? local : remote) += phase.cpu;
  result.figures["gc_cpu_s"] = local;
  if (machine.memory_server_count() > 0) result.figures["remote_gc_cpu_s"] = remote;
}

/// The kernel's thread, for a placement that has one.
void start_kernel_thread(Server& server, Scheduler& scheduler) {
  if (server.placement().background_period() == 0) return;
  scheduler.spawn(server.host(), [&server, &scheduler] {
    ThreadContext kernel(server.machine(), server.socket(0), kOs);
    while (true) {
      scheduler.sleep(server.placement().background_period());
      server.placement().work_in_background(kernel);
      scheduler.advance(kernel);
    }
  });
}

Config with_scale(Config config) {
  const std::uint64_t scale = config.run.integer("scale");
  for (const Section& section : sections()) {
    if (section.in != nullptr) section.in(config).set_scale(scale);
  }
  for (Settings& tier : config.machine.tiers) tier.set_scale(scale);
  if (config.machine.memory_servers) config.machine.memory_servers->set_scale(scale);
  for (const Settings::Entry& entry : config.workload.entries()) {
    if (scale == 1 || entry.parameter.kind != Kind::kPath || !config.workload.has(entry.parameter.name)) continue;
    throw config.run.infeasible("scale", fmt::format("the file in workload.{} cannot be scaled", entry.parameter.name));
  }
  return config;
}

template <typename Step>
void record_failure(RunResult& result, Step step) {
  try {
    step();
  } catch (const RunError& error) {
    result.status = dynamic_cast<const OutOfMemory*>(&error) != nullptr ? Status::kOutOfMemory : Status::kError;
    result.failure = error.what();
  }
}

}  // namespace

const Parameters& run_parameters() {
  static const Parameters parameters{
      {"seed", Kind::kInteger, "1", "0", "", "Seeds the workload's random choices"},
      {"scale", Kind::kInteger, "1", "1", "65536",
       "Runs at 1/N of the stated size: divides capacities, caches, generated inputs and policy intervals"},
      {"quantum", Kind::kInteger, "8000", "16", "100000000",
       "Memory accesses that a thread runs before others get their turn; shorter is more exact and slower"},
  };
  return parameters;
}

struct Simulation::Parts {
  explicit Parts(Config checked)
      : config(with_scale(std::move(checked))),
        machine(config.machine, config.placement),
        scheduler(machine, config.run.integer("quantum")),
        environment{machine, scheduler, {}, config.run.integer("seed")} {
    // Half of the address space is kept for side tables and off-heap memory.
    if (config.heap.bytes("size") * machine.server_count() > AddressSpace::kLimit / 2) {
      throw config.heap.infeasible("size",
                                   "all heaps together may take at most " + exact_bytes(AddressSpace::kLimit / 2));
    }
    for (int server = 0; server < machine.server_count(); ++server) {
      heaps.push_back(std::make_unique<Heap>(machine.server(server), scheduler, config.heap, config.collector));
      environment.heaps.push_back(heaps.back().get());
    }
    workload = chosen(workload_choices(), config.workload.name).make(environment, config.workload);
    machine.settle_capacities();
  }

  Config config;
  Machine machine;
  SimGridScheduler scheduler;
  std::vector<std::unique_ptr<Heap>> heaps;
  Environment environment;
  std::unique_ptr<Workload> workload;
};

Simulation::Simulation(Config config) : parts_(std::make_unique<Parts>(std::move(config))) {}

Simulation::~Simulation() { parts_->machine.stop(); }

const Config& Simulation::config() const { return parts_->config; }

Bytes Simulation::host_bytes() const {
  constexpr Bytes kProgramBytes = 32 * kMiB;
  return kProgramBytes + parts_->machine.host_bytes();
}

RunResult Simulation::run() {
  Parts& parts = *parts_;
  RunResult result;
  Timeline timeline(parts.machine, parts.environment.heaps);
  parts.scheduler.after_quantum = [&timeline](const Bill& bill, Seconds start) { timeline.add(bill, start); };
  WarmUp warm_up;
  parts.environment.start_measuring = [&] {
    warm_up.end(parts.machine, parts.environment.heaps);
    timeline.restart();
  };
  record_failure(result, [&] {
    parts.machine.start();
    parts.scheduler.run([&] {
      for (int server = 0; server < parts.machine.server_count(); ++server) {
        start_kernel_thread(parts.machine.server(server), parts.scheduler);
      }
      for (const auto& heap : parts.heaps) heap->start();
      result.figures["checksum"] = fmt::format("{:#018x}", parts.workload->run());
      result.figures["time_s"] = parts.scheduler.now();
      // No pause may be under way when the heaps are counted.
      for (const auto& heap : parts.heaps) heap->safepoint().stop_world();
    });
    parts.workload->report(result);
  });
  for (const auto& heap : parts.heaps) {
    record_failure(result, [&] { report_heap(*heap, parts.config.heap.boolean("verify"), result); });
  }
  warm_up.remove_time_from(result);
  report_gc_time(parts.machine, result);
  report_hardware(parts.machine, result);
  warm_up.remove_counts_from(result.figures);
  result.tables["timeline"] = timeline.finish();
  return result;
}

}  // namespace farheap
