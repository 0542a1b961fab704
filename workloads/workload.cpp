#include "workloads/workload.h"

#include "tiers/machine.h"
#include "tiers/machine_settings.h"

namespace farheap {

Heap& Environment::only_heap() const {
  if (heaps.size() > 1) throw machine.settings().cpu.infeasible("servers", "this workload runs on one server");
  return *heaps.front();
}

}  // namespace farheap
