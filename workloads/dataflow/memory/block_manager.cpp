#include "workloads/dataflow/memory/block_manager.h"

#include <algorithm>

#include "workloads/dataflow/engine/executor.h"
#include "workloads/dataflow/engine/rdd.h"

namespace farheap::dataflow {
namespace {

class LeastRecentlyUsed : public EvictionPolicy {
 public:
  void order(const Task& /*task*/, std::vector<Block*>& candidates) const override {
    std::ranges::sort(candidates, {}, &Block::last_use);
  }
};

Stream followed_by(Stream first, Stream second) {
  const auto part = [](Stream stream) {
    return [kept = std::make_shared<Stream>(std::move(stream))] { return std::move(*kept); };
  };
  return concatenate({part(std::move(first)), part(std::move(second))});
}

void uncount(Task& task, const Block& block) {
  task.totals.cached.now -= block.in_memory->bytes();
  task.executor.pools[block.mode].in_whole_blocks -= block.in_memory->bytes();
}

}  // namespace

std::unique_ptr<EvictionPolicy> make_lru_eviction() { return std::make_unique<LeastRecentlyUsed>(); }

Stream BlockManager::get_or_compute(Task& task, const Rdd& rdd, const std::function<Stream()>& compute) {
  const StorageLevel& level = *rdd.level;
  Block& block = blocks_[rdd.id][task.partition];
  block.rdd = &rdd;
  block.last_use = ++uses_;
  note_use(task, rdd);
  if (block.in_memory) return block.in_memory->read(task);
  if (block.on_disk && level.serialized) return block.on_disk->read(task);

  Stream records = block.on_disk ? block.on_disk->read(task) : compute();
  if (level.memory) {
    const std::shared_ptr<Partition> unrolled = task.format.new_partition(task, rdd);
    if (unrolled->fill(task, *records)) {
      block.in_memory = unrolled;
      block.mode = task.format.mode_of(level);
      unrolled->label(task);
      task.totals.cached.add(unrolled->bytes());
      task.executor.pools[block.mode].in_whole_blocks += unrolled->bytes();
      return unrolled->read(task);
    }
    records = followed_by(unrolled->read(task), std::move(records));
  }
  if (!level.disk || block.on_disk) return records;
  std::shared_ptr<Partition> written = make_disk_partition(rdd);
  written->fill(task, *records);
  keep_on_disk(task, block, std::move(written));
  return block.on_disk->read(task);
}

void BlockManager::note_use(Task& task, const Rdd& rdd) {
  Hints& hints = task.heap().hints();
  CacheRecord& record = records_[rdd.id];
  record.level = rdd.level;
  if (record.uses == 0) hints.tag(rdd.id, TaggedSpace::of(rdd.step.backbone_site).tag);
  if (std::exchange(record.last_stage, task.totals.stages) == task.totals.stages) return;
  ++record.uses;
  hints.note_use(task.m, rdd.id);
}

void BlockManager::locate(Task& task, int rdd) {
  Residence residence(task.heap());
  for (const auto& [partition, block] : blocks_[rdd]) {
    if (block.in_memory && Residence::varies(task.heap())) {
      block.in_memory->locate(task.m, residence);
    } else if (block.in_memory) {
      residence.bytes[task.heap().server().nodes().front().tier] += block.in_memory->bytes();
    }
    if (block.on_disk) residence.bytes["disk"] += block.on_disk->bytes();
  }
  if (!blocks_[rdd].empty()) records_[rdd].bytes = residence.bytes;
}

void BlockManager::locate_all(Task& task) {
  for (const auto& [rdd, blocks] : blocks_) locate(task, rdd);
}

const CacheRecord* BlockManager::record_of(const Rdd& rdd) const {
  return records_.contains(rdd.id) ? &records_.at(rdd.id) : nullptr;
}

bool BlockManager::has(const Rdd& rdd, int partition) const {
  const auto blocks = blocks_.find(rdd.id);
  if (blocks == blocks_.end()) return false;
  const auto block = blocks->second.find(partition);
  return block != blocks->second.end() && (block->second.in_memory || block->second.on_disk);
}

void BlockManager::evict(Task& task, MemoryMode mode, Bytes bytes, int spared) {
  if (bytes == 0) return;
  std::vector<Block*> candidates;
  for (auto& [rdd, blocks] : blocks_) {
    for (auto& [partition, block] : blocks) {
      if (rdd != spared && block.mode == mode && block.in_memory.use_count() == 1) candidates.push_back(&block);
    }
  }
  policy_->order(task, candidates);
  // Holding them keeps other tasks from choosing them too, while this one writes them out.
  std::vector<std::shared_ptr<Partition>> victims;
  for (Bytes freed = 0; freed < bytes; freed += victims.back()->bytes()) {
    if (victims.size() == candidates.size()) return;
    victims.push_back(candidates[victims.size()]->in_memory);
  }
  for (std::size_t index = 0; index < victims.size(); ++index) {
    drop_from_memory(task, *candidates[index]);
    victims[index].reset();
  }
}

void BlockManager::keep_on_disk(Task& task, Block& block, std::shared_ptr<Partition> partition) {
  block.on_disk = std::move(partition);
  task.totals.cached_on_disk.add(block.on_disk->bytes());
}

void BlockManager::drop_from_memory(Task& task, Block& block) {
  if (block.rdd->level->disk && !block.on_disk) {
    File file;
    block.in_memory->write_to(task, file);
    keep_on_disk(task, block, make_disk_partition(*block.rdd, std::move(file)));
  }
  ++task.totals.evicted_blocks;
  uncount(task, block);
  block.in_memory.reset();
  const auto is_in_memory = [](const auto& entry) { return entry.second.in_memory != nullptr; };
  if (std::ranges::none_of(blocks_[block.rdd->id], is_in_memory)) task.heap().hints().release(task.m, block.rdd->id);
}

void BlockManager::remove(Task& task, const Rdd& rdd) {
  locate(task, rdd.id);
  for (const auto& [partition, block] : blocks_[rdd.id]) {
    if (block.in_memory) uncount(task, block);
    if (block.on_disk) task.totals.cached_on_disk.now -= block.on_disk->bytes();
  }
  blocks_.erase(rdd.id);
  task.heap().hints().release(task.m, rdd.id);
}

}  // namespace farheap::dataflow
