#pragma once

#include <map>
#include <memory>
#include <vector>

#include "workloads/dataflow/memory/partitions.h"

namespace farheap::dataflow {

/// One partition of a persisted RDD on its executor.
struct Block {
  const Rdd* rdd = nullptr;
  std::shared_ptr<Partition> in_memory;
  std::shared_ptr<Partition> on_disk;
  MemoryMode mode = kOnHeap;
  /// Rises with every use of any block.
  std::uint64_t last_use = 0;
};

struct StorageLevel;

/// What has become of a persisted RDD on one executor.
struct CacheRecord {
  const StorageLevel* level = nullptr;
  /// The stages that have read it, and the last of them.
  std::uint64_t uses = 0;
  std::uint64_t last_stage = 0;
  /// On each tier and on disk, when it was unpersisted or the job ended.
  std::map<std::string, Bytes> bytes;
};

class EvictionPolicy {
 public:
  virtual ~EvictionPolicy() = default;
  /// Puts the blocks in the order in which they should go.
  virtual void order(const Task& task, std::vector<Block*>& candidates) const = 0;
};

std::unique_ptr<EvictionPolicy> make_lru_eviction();

/// One executor's cache.
class BlockManager {
 public:
  explicit BlockManager(std::unique_ptr<EvictionPolicy> policy) : policy_(std::move(policy)) {}

  /// The task's partition of a persisted RDD: from memory, from disk, or computed and kept as far as its level allows.
  Stream get_or_compute(Task& task, const Rdd& rdd, const std::function<Stream()>& compute);
  bool has(const Rdd& rdd, int partition) const;
  /// Frees this much by dropping blocks or moving them to disk, or does nothing if it cannot. Blocks that are being
  /// read stay, and so do those of the `spared` RDD. A yield point.
  void evict(Task& task, MemoryMode mode, Bytes bytes, int spared);
  void remove(Task& task, const Rdd& rdd);

  /// Completes the records, once the job has ended.
  void locate_all(Task& task);
  /// Null if no task here has asked for the RDD while it was persisted.
  const CacheRecord* record_of(const Rdd& rdd) const;

 private:
  void note_use(Task& task, const Rdd& rdd);
  void locate(Task& task, int rdd);
  void keep_on_disk(Task& task, Block& block, std::shared_ptr<Partition> partition);
  void drop_from_memory(Task& task, Block& block);

  std::unique_ptr<EvictionPolicy> policy_;
  /// By RDD, then by partition.
  std::map<int, std::map<int, Block>> blocks_;
  std::map<int, CacheRecord> records_;
  std::uint64_t uses_ = 0;
};

}  // namespace farheap::dataflow
