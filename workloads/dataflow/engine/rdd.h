#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "workloads/dataflow/memory/partitions.h"
#include "workloads/dataflow/program/program.h"

namespace farheap::dataflow {

/// Says which partition a record goes to.
struct Partitioner {
  int operator()(Objects& objects, const Record& record) const;

  Key key;
  int partitions = 1;
  /// For a sort: the rising key prefixes at which one partition gives way to the next. Otherwise keys are hashed.
  std::optional<std::vector<Word>> bounds;
};

/// The output of a map stage.
struct Shuffle {
  Partitioner partitioner;
  /// For each map task, a file for each reduce task. Empty until the stage has run, and once nobody can need it.
  std::vector<std::vector<File>> files;
};

/// A small RDD that expressions look values up in.
struct Broadcast {
  int id;
  Rdd* source;
  /// Sorted by key, once the driver has collected them.
  std::optional<std::vector<Data>> rows;
  Bytes serialized_bytes = 0;
};

/// A node of the lineage graph. All RDDs of a job have the same number of partitions.
struct Rdd {
  struct Dependency {
    Rdd* parent;
    /// Absent where each partition needs only the parent's partition of the same number.
    std::optional<Shuffle> shuffle;
  };

  /// Counts the RDDs in the order in which the program makes them. It is also their label in the heap's hints.
  int id;
  const Step& step;
  /// Of the loop around its step, from 1.
  std::uint64_t iteration;
  std::vector<Dependency> inputs;
  /// One for each of `Step::tables`.
  std::vector<Broadcast*> broadcasts;
  /// Whether its records lie where the hash of their key says, and whether they are in key order.
  bool hashed = false;
  bool sorted = false;
  /// The RDDs that one task may have to compute for it, one inside another.
  int depth = 1;

  const StorageLevel* level = nullptr;
  /// Its partitions in reliable storage. They take the place of its lineage.
  std::vector<std::shared_ptr<Partition>> checkpoint;
};

}  // namespace farheap::dataflow
