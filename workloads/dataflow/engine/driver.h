#pragma once

#include <deque>
#include <map>
#include <string>

#include "base/records.h"
#include "workloads/dataflow/engine/dag_scheduler.h"

namespace farheap::dataflow {

struct Answer {
  Table table;
  /// The sum over its records of their fields, mixed one by one. So it depends on no order.
  std::uint64_t checksum = 0;
  std::vector<std::string> notes;
};

/// Goes through a program: builds the lineage graph, and has the scheduler run each action.
class Driver {
 public:
  Driver(const Program& program, Cluster& cluster);

  /// Blocks until the job is done. With `resume`, it goes through that many loop iterations without running their
  /// actions. That makes the same RDDs, with the same ids, as a run that has passed them did. `resume` may then give
  /// some their `checkpoint`, and whatever else is needed is computed from lineage.
  struct Resume {
    std::uint64_t iterations = 0;
    std::function<void(std::deque<Rdd>&)> restore;
  };
  Answer run(Resume resume = {0, {}});

  /// Every RDD made so far, by its id.
  const std::deque<Rdd>& rdds() const { return rdds_; }
  /// Of all loops together.
  std::uint64_t finished_iterations() const { return finished_iterations_; }

 private:
  bool is_replaying() const { return finished_iterations_ < resume_.iterations; }
  void execute(const std::vector<Statement>& statements, std::uint64_t iteration);
  void execute(const Statement& statement, std::uint64_t iteration);
  void loop(const Statement& statement);
  Rdd& derive(const Step& step, Rdd* input, std::uint64_t iteration);
  void persist(Rdd& rdd, const Statement& statement);
  void unpersist(Rdd& rdd);
  void checkpoint(Rdd& rdd);
  void collect(Rdd& rdd, std::uint64_t most);
  void digest(Rdd& rdd);

  const Program& program_;
  Cluster& cluster_;
  DagScheduler scheduler_;
  std::deque<Rdd> rdds_;
  std::deque<Broadcast> broadcasts_;
  std::map<std::string, Rdd*> variables_;
  std::map<std::string, Broadcast*> tables_;
  Resume resume_;
  std::uint64_t finished_iterations_ = 0;
  Answer answer_;
};

}  // namespace farheap::dataflow
