#pragma once

#include <vector>

#include "base/parameter.h"
#include "workloads/workload.h"

namespace farheap {

using WorkloadChoice = Choice<WorkloadFactory>;

const std::vector<WorkloadChoice>& workload_choices();

// Each is defined in its workload's own file.
WorkloadChoice gcbench_choice();
WorkloadChoice lru_churn_choice();
WorkloadChoice memory_probe_choice();
WorkloadChoice kv_service_choice();
WorkloadChoice synthetic_choice();
WorkloadChoice heapdump_choice();
WorkloadChoice pagerank_choice();
WorkloadChoice components_choice();
WorkloadChoice kmeans_choice();
WorkloadChoice svm_choice();
WorkloadChoice groupby_choice();
WorkloadChoice join_choice();
WorkloadChoice wordcount_choice();
WorkloadChoice dataflow_choice();

/// The factory of a workload whose constructor takes what a factory is given.
template <typename Made>
std::unique_ptr<Workload> make_workload(const Environment& environment, Settings& settings) {
  return std::make_unique<Made>(environment, settings);
}

}  // namespace farheap
