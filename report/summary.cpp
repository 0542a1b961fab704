#include "report/summary.h"

#include <algorithm>
#include <array>
#include <set>

#include "report/pauses.h"

namespace farheap {
namespace {

constexpr std::array<std::string_view, 3> kTierSuffixes = {"_capacity_bytes", "_read_bytes", "_write_bytes"};
/// The tiers' columns stand before this one.
constexpr std::string_view kAfterTiers = "network_bytes";

std::optional<std::string> tier_of(const std::string& column) {
  for (const std::string_view suffix : kTierSuffixes) {
    if (column.ends_with(suffix)) return column.substr(0, column.size() - suffix.size());
  }
  return std::nullopt;
}

std::vector<std::string> tier_columns(const std::set<std::string>& present) {
  std::vector<std::string> tiers = {"dram"};
  for (const std::string& column : present) {
    if (const auto tier = tier_of(column); tier && std::ranges::count(tiers, *tier) == 0) tiers.push_back(*tier);
  }
  std::vector<std::string> columns;
  for (const std::string& tier : tiers) std::ranges::copy(columns_of_tier(tier), std::back_inserter(columns));
  return columns;
}

bool needs_finished_run(const std::string& column) {
  return column.ends_with("_s") || column.ends_with("_rate") || column == "checksum" || column == "gc_percent" ||
         column == "probe_bandwidth" || column == "energy_j";
}

}  // namespace

std::string status_name(Status status) {
  constexpr std::array kNames = {"ok", "out-of-memory", "infeasible", "error"};
  return kNames[static_cast<std::size_t>(status)];
}

Row summarize(const RunResult& result, std::uint64_t servers) {
  Row row = result.figures;
  if (!row.empty() || !result.pauses.empty()) {
    PauseContext context{number_in(cell_at(row, "time_s")).value_or(0), servers};
    const auto used = number_in(cell_at(row, "heap_used_end_bytes"));
    const auto capacity = number_in(cell_at(row, "heap_bytes"));
    if (used && capacity > 0) context.used_at_end = *used / *capacity;
    row.merge(pause_metrics(result.pauses, context));
    row.merge(phase_metrics(result.phases));
    for (const auto& [rate, bytes] :
         {std::pair("allocation_rate", "allocated_bytes"), {"promotion_rate", "promoted_bytes"}}) {
      if (const auto sum = number_in(cell_at(row, bytes)); sum && context.time > 0) row[rate] = *sum / context.time;
    }
  }
  if (result.status != Status::kOk) std::erase_if(row, [](const auto& cell) { return needs_finished_run(cell.first); });
  row["status"] = status_name(result.status);
  return row;
}

const std::vector<std::string>& standard_columns() {
  // clang-format off
  static const std::vector<std::string> columns = {
      "status", "workload", "collector", "placement", "persistence", "machine", "seed", "scale", "checksum",
      "time_s", "mutator_s", "pause_total_s", "gc_percent", "pause_max_s", "pause_mean_s", "pause_p99_s", "gc_cpu_s",
      "remote_gc_cpu_s", "mutator_compute_s", "mutator_cache_stall_s", "collector_compute_s", "collector_cache_stall_s",
      "pause_count", "minor_count", "major_count", "concurrent_cycles", "reclaiming_phases", "other_phases",
      "heap_bytes", "metadata_bytes", "allocated_objects", "allocated_bytes", "promoted_bytes", "live_objects",
      "live_bytes", "heap_used_min_percent", "heap_used_mean_percent", "heap_used_max_percent", "heap_used_end_bytes",
      "allocation_rate", "promotion_rate",
      "network_bytes", "page_faults", "energy_j",
      "probe_latency_s", "probe_bandwidth",
      "request_count", "request_mean_s", "request_p50_s", "request_p90_s", "request_p99_s", "request_p999_s",
      "request_max_s",
      "cached_bytes", "cached_disk_bytes", "evicted_blocks", "shuffle_bytes", "shuffle_records", "shuffle_s",
      "spilled_bytes", "stages", "tasks",
      "snapshot_count", "snapshot_bytes", "snapshot_pause_s", "durable_delay_s", "persist_steps", "crash_count", "recovery_s"};
  // clang-format on
  return columns;
}

std::vector<std::string> columns_of_tier(const std::string& tier) {
  std::vector<std::string> columns(kTierSuffixes.size(), tier);
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] += kTierSuffixes[i];
  return columns;
}

bool is_tier_column(const std::string& name) { return tier_of(name).has_value(); }

Table summary_table(const std::vector<Row>& rows, const std::vector<std::string>& leading) {
  std::set<std::string> present;
  for (const Row& row : rows) {
    for (const auto& [column, cell] : row) present.insert(column);
  }
  Table table;
  const auto add = [&](const std::string& column) {
    if (std::ranges::count(table.columns, column) == 0) table.columns.push_back(column);
  };
  std::ranges::for_each(leading, add);
  for (const std::string& column : standard_columns()) {
    if (column == kAfterTiers) std::ranges::for_each(tier_columns(present), add);
    add(column);
  }
  std::ranges::for_each(present, add);
  for (const Row& row : rows) {
    std::vector<Cell>& cells = table.rows.emplace_back();
    for (const std::string& column : table.columns) cells.push_back(cell_at(row, column));
  }
  return table;
}

}  // namespace farheap
