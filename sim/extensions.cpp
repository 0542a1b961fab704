#include "sim/extensions.h"

#include "base/names.h"

namespace farheap {
namespace {

template <typename Factory>
void add_choice(const std::vector<Choice<Factory>>& choices, Choice<Factory> choice) {
  for (const Choice<Factory>& other : choices) {
    if (same_name(other.name, choice.name)) throw std::logic_error("the name '" + choice.name + "' is taken");
  }
  // The lists themselves are not const, but this is the only place that may change them.
  const_cast<std::vector<Choice<Factory>>&>(choices).push_back(std::move(choice));
}

}  // namespace

void add_collector(CollectorChoice choice) { add_choice(collector_choices(), std::move(choice)); }
void add_placement(Choice<PlacementFactory> choice) { add_choice(placement_choices(), std::move(choice)); }
void add_workload(WorkloadChoice choice) { add_choice(workload_choices(), std::move(choice)); }

}  // namespace farheap
