#pragma once

#include "base/records.h"
#include "workloads/dataflow/records/schema.h"

namespace farheap::dataflow {

/// Gives collected records an order that depends on their fields alone. If the job has sorted them, only ties move.
void put_in_order(std::vector<Data>& rows, bool are_sorted_by_key);
std::uint64_t checksum_of(const Data& row);
/// A vector takes a column for each element.
Table table_of(const Schema& schema, const std::vector<Data>& rows);

}  // namespace farheap::dataflow
