#include "report/columns.h"

namespace farheap {

const std::vector<Column>& summary_columns() {
  static const std::vector<Column> columns = {
      {"status", "ok, out-of-memory, infeasible or error; the manifest's notes give the reason"},
      {"workload", "The program that ran"},
      {"collector", "The garbage collector"},
      {"placement", "How the OS placed pages"},
      {"persistence", "What survives a crash"},
      {"machine", "The name of the machine's preset or file, or machine.label"},
      {"seed", "The seed of the workload's random choices"},
      {"scale", "The run was at 1/scale of the stated size"},
      {"checksum", "Of the workload's result; the same under every collector and machine"},

      {"time_s", "Simulated time of the whole run"},
      {"mutator_s", "time_s less pause_total_s"},
      {"pause_total_s", "Time in stop-the-world pauses, averaged over the CPU servers"},
      {"gc_percent", "pause_total_s as a percentage of time_s"},
      {"pause_max_s", "The longest pause"},
      {"pause_mean_s", "The mean pause"},
      {"pause_p99_s", "The 99th percentile of pauses, by nearest rank"},
      {"gc_cpu_s", "The collector's time on CPU servers, summed over its threads"},
      {"remote_gc_cpu_s", "The same on memory servers"},
      {"remote_traced_bytes", "The live bytes of each region that a memory server traced, summed over the traces"},
      {"remote_compacted_regions", "Old regions that semeru's memory servers compacted"},
      {"local_evacuated_regions", "Old regions that semeru's CPU server evacuated"},
      {"mutator_compute_s", "The part of the program's thread time that went into operations"},
      {"mutator_cache_stall_s", "The part spent waiting for the last-level cache; tiers.csv has the stalls beyond it"},
      {"collector_compute_s", "The part of the collector's thread time that went into operations"},
      {"collector_cache_stall_s", "The part spent waiting for the last-level cache"},

      {"pause_count", "All stop-the-world pauses of the collector"},
      {"minor_count", "Young and mixed pauses"},
      {"major_count", "Full pauses"},
      {"concurrent_cycles", "Cycles of tracing beside the program"},
      {"failed_evacuations", "Pauses of g1 or semeru in which some object found no room to be copied to"},
      {"reclaiming_phases", "Collector phases that free memory"},
      {"other_phases", "Collector phases that free none"},

      {"heap_bytes", "The heap's size, summed over the CPU servers"},
      {"metadata_bytes", "The heap's side tables"},
      {"allocated_objects", "Objects allocated over the whole run"},
      {"allocated_bytes", "Their size"},
      {"promoted_bytes", "Copied into the old generation"},
      {"live_objects", "Objects that are reachable at the end"},
      {"live_bytes", "Their size"},
      {"heap_used_min_percent", "The least occupancy at the start or end of a pause, or at the end of the run"},
      {"heap_used_mean_percent", "Weighted by time from the first pause on, with straight lines between those samples"},
      {"heap_used_max_percent", "The greatest of those samples"},
      {"heap_used_end_bytes", "In use at the end, garbage included"},
      {"allocation_rate", "Bytes allocated each second"},
      {"promotion_rate", "Bytes promoted each second"},

      {"TIER_capacity_bytes", "For each tier, such as dram or nvm; the memory servers are the tier far"},
      {"TIER_read_bytes", "Read from the tier"},
      {"TIER_write_bytes", "Written to the tier"},
      {"network_bytes", "Sent over the network, in both directions"},
      {"page_faults", "Faults that went to a memory server or the disk"},
      {"collector_page_faults", "Those of them that the collector's threads took"},
      {"energy_j", "Energy of the memory tiers, in joules"},

      {"probe_latency_s", "memory-probe: the time of each load"},
      {"probe_bandwidth", "memory-probe: bytes a second"},

      {"request_count", "kv-service: requests served"},
      {"request_mean_s", "kv-service: their mean latency"},
      {"request_p50_s", "kv-service: their median latency"},
      {"request_p90_s", "kv-service: its 90th percentile"},
      {"request_p99_s", "kv-service: its 99th percentile"},
      {"request_p999_s", "kv-service: its 99.9th percentile"},
      {"request_max_s", "kv-service: the longest"},

      {"cached_bytes", "Dataflow jobs: the real size of cached data, at its peak"},
      {"cached_disk_bytes", "Dataflow jobs: cached data on disk, at its peak"},
      {"evicted_blocks", "Dataflow jobs: cached blocks that were evicted from memory"},
      {"shuffle_bytes", "Dataflow jobs: written by shuffles"},
      {"shuffle_records", "Dataflow jobs: records that were shuffled"},
      {"shuffle_s", "Dataflow jobs: time in shuffles, summed over threads"},
      {"spilled_bytes", "Dataflow jobs: spilled to disk"},
      {"stages", "Dataflow jobs: stages run"},
      {"tasks", "Dataflow jobs: tasks run"},

      {"snapshot_count", "Snapshots taken"},
      {"snapshot_bytes", "Written for snapshots"},
      {"snapshot_pause_s", "Time that the persistence scheme added to pauses"},
      {"durable_delay_s", "The mean time from a checkpoint's first root until its commit"},
      {"persist_steps", "Flushes and fences, as faults.crash_at_step counts them"},
      {"crash_count", "Crashes that fired"},
      {"recovery_s", "From each crash until the work is back where it was"},
  };
  return columns;
}

}  // namespace farheap
