#pragma once

#include <functional>
#include <vector>

#include "workloads/dataflow/engine/cluster.h"

namespace farheap::dataflow {

/// Runs actions: first the shuffles and broadcasts that an RDD still lacks, parents first, then its own stage.
class DagScheduler {
 public:
  /// `named` lists the RDDs that the program can still use, and `broadcast` the broadcasts.
  DagScheduler(Cluster& cluster, std::function<std::vector<Rdd*>()> named,
               std::function<std::vector<Broadcast*>()> broadcast)
      : cluster_(cluster), named_(std::move(named)), broadcast_(std::move(broadcast)) {}

  /// Hands each task its partition's records.
  void run(Rdd& rdd, const std::function<void(Task&, Records&)>& action);
  std::uint64_t count(Rdd& rdd);
  /// In the order of the partitions.
  std::vector<Data> collect(Rdd& rdd);
  /// Collects it if need be, and gives every executor a copy.
  void send(Broadcast& broadcast);

 private:
  /// A map stage, or a broadcast to send.
  struct Need {
    Rdd* rdd = nullptr;
    Rdd::Dependency* input = nullptr;
    Broadcast* broadcast = nullptr;
  };

  bool is_stored(const Rdd& rdd) const;
  std::optional<Need> first_need(Rdd& rdd) const;
  void prepare(Rdd& rdd);
  void run_map_stage(Rdd& rdd, Rdd::Dependency& input);
  std::vector<Word> sample_bounds(Rdd& rdd, Key key);
  std::vector<Data> collect(Rdd& rdd, Bytes& serialized_bytes);
  void drop_unreachable();

  Cluster& cluster_;
  std::function<std::vector<Rdd*>()> named_;
  std::function<std::vector<Broadcast*>()> broadcast_;
  std::vector<Shuffle*> written_;
};

}  // namespace farheap::dataflow
