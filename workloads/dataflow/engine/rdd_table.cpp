#include "workloads/dataflow/engine/rdd_table.h"

#include <array>

#include "tiers/machine.h"

namespace farheap::dataflow {
namespace {

Cell name_of(Tag tag) {
  constexpr std::array kNames{"", "dram", "nvm"};
  return kNames.at(static_cast<std::size_t>(tag));
}

}  // namespace

Table rdd_table(const std::deque<Rdd>& rdds, const Cluster& cluster) {
  std::vector<std::string> places = cluster.executors.front().heap.machine().tier_names();
  places.emplace_back("disk");
  Table table{{"rdd", "name", "iteration", "storage", "tag", "reason", "final_tag", "uses", "moves", "moved_bytes"}};
  for (const std::string& place : places) table.columns.push_back(place + "_bytes");
  for (const Rdd& rdd : rdds) {
    const StorageLevel* level = nullptr;
    std::uint64_t uses = 0;
    LabelHistory history;
    std::map<std::string, Bytes> bytes;
    for (const Executor& executor : cluster.executors) {
      const CacheRecord* record = executor.blocks.record_of(rdd);
      if (record == nullptr) continue;
      level = record->level;
      uses = std::max(uses, record->uses);
      const LabelHistory here = executor.heap.hints().history_of(rdd.id);
      history = {std::max(history.tag, here.tag), std::max(history.moves, here.moves),
                 history.moved_bytes + here.moved_bytes};
      for (const auto& [place, amount] : record->bytes) bytes[place] += amount;
    }
    if (level == nullptr && !rdd.step.is_wide() && rdd.step.tag_reason.empty()) continue;
    std::vector<Cell>& row = table.rows.emplace_back();
    row = {std::int64_t{rdd.id},
           rdd.step.name,
           rdd.iteration,
           level != nullptr ? level->name : "",
           name_of(TaggedSpace::of(rdd.step.backbone_site).tag),
           rdd.step.tag_reason};
    if (level != nullptr) {
      row.insert(row.end(), {name_of(history.tag), uses, history.moves, history.moved_bytes});
      for (const std::string& place : places) row.emplace_back(bytes[place]);
    }
    row.resize(table.columns.size());
  }
  return table;
}

}  // namespace farheap::dataflow
