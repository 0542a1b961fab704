#include "tests/support/random_graph.h"

#include <boost/algorithm/string/replace.hpp>

#include "base/names.h"
#include "tests/heap/test_heap.h"

namespace farheap {
namespace {

std::vector<TestMachine> machines() {
  return {TestMachine().with_tier("dram").with_cpu({{"sockets", "2"}}),
          TestMachine().with_tier("dram", {{"capacity", "50%"}}).with_tier("nvm", {{"transfer_unit", "256B"}}),
          TestMachine().with_tier("dram", {{"capacity", "15%"}}).with_memory_servers({{"count", "3"}})};
}

void survive(const std::string& collector, const TestMachine& machine, std::uint64_t seed) {
  const bool collects = collector != "epsilon";
  TestHeap test(collector,
                {{"size", collects ? "6MiB" : "64MiB"},
                 {"stress", std::to_string(seed % 3 == 0 ? 0 : 700 + 400 * (seed % 5))},
                 {"compressed_refs", seed % 4 == 1 ? "false" : "true"},
                 {"compressed_class_pointers", seed % 8 == 1 ? "false" : "true"}},
                {}, machine);
  RandomGraph graph(test.heap, seed);
  test.run_actor([&] {
    const int threads = 1 + static_cast<int>(seed % 4);
    graph.mutate_on_threads(threads, 60000 / threads);
    test.heap.run_mutator([&](Mutator& m) {
      graph.check(m, false);
      m.collect();
      graph.check(m, collects);
    });
  });
  EXPECT_EQ(test.heap.totals.pauses.size() > 2, collects);
}

class EveryCollector : public testing::TestWithParam<std::string> {};

TEST_P(EveryCollector, KeepsRandomGraphs) {
  int runs = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    try {
      survive(GetParam(), machines()[seed / 2 % 3], seed);
      ++runs;
    } catch (const Infeasible&) {
      continue;  // Some collectors need one kind of machine.
    }
  }
  EXPECT_GE(runs, 4);
}

INSTANTIATE_TEST_SUITE_P(Heap, EveryCollector, testing::ValuesIn(names_of(collector_choices())),
                         [](const auto& test) { return boost::replace_all_copy(test.param, "-", "_"); });

}  // namespace
}  // namespace farheap
