#include <gtest/gtest.h>

#include "tests/support/program.h"

namespace farheap {
namespace {

class Quantum : public testing::TestWithParam<std::tuple<const char*, const char*>> {};

TEST_P(Quantum, TenTimesShorterChangesLittle) {
  const auto [machine, workload] = GetParam();
  const std::vector<CsvRow> rows =
      Workspace().sweep(std::string("machine: ") + machine + "\nworkload: " + workload + R"(
heap: {size: 64MiB}
collector: {name: parallel, threads: 16}
sweep: {quantum: [8000, 800]}
)");
  EXPECT_GT(rows.at(0).number("pause_count"), 10);
  EXPECT_NEAR(rows.at(1).number("time_s") / rows.at(0).number("time_s"), 1, 0.02);
  EXPECT_NEAR(rows.at(1).number("pause_total_s") / rows.at(0).number("pause_total_s"), 1, 0.05);
}

INSTANTIATE_TEST_SUITE_P(SixteenWorkers, Quantum,
                         testing::Combine(testing::Values("dram", "far-memory"),
                                          testing::Values("gcbench",
                                                          "{name: lru-churn, slots: 100000, operations: 2000000}")));

}  // namespace
}  // namespace farheap
