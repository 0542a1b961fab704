#include "workloads/registry.h"

namespace farheap {

const std::vector<WorkloadChoice>& workload_choices() {
  static std::vector<WorkloadChoice> choices{
      gcbench_choice(),  lru_churn_choice(), memory_probe_choice(), kv_service_choice(), synthetic_choice(),
      heapdump_choice(), pagerank_choice(),  components_choice(),   kmeans_choice(),     svm_choice(),
      groupby_choice(),  join_choice(),      wordcount_choice(),    dataflow_choice(),
  };
  return choices;
}

}  // namespace farheap
