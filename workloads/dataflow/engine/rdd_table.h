#pragma once

#include <deque>

#include "base/records.h"
#include "workloads/dataflow/engine/cluster.h"
#include "workloads/dataflow/engine/rdd.h"

namespace farheap::dataflow {

/// rdds.csv: a row for each RDD that was cached, shuffled or tagged.
Table rdd_table(const std::deque<Rdd>& rdds, const Cluster& cluster);

}  // namespace farheap::dataflow
