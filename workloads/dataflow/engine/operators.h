#pragma once

#include "workloads/dataflow/engine/rdd.h"

namespace farheap::dataflow {

/// The records of the task's partition. The shuffles and broadcasts that they need are ready.
Stream open_partition(Task& task, const Rdd& rdd);

/// A map task: sends its partition of one of the RDD's inputs into that input's shuffle.
void write_shuffle(Task& task, const Rdd& rdd, const Rdd::Dependency& input, std::vector<File>& files);

}  // namespace farheap::dataflow
