#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "base/files.h"
#include "tests/support/program.h"

namespace farheap {
namespace {

/// What JDK 17 did with the two Java programs.
std::vector<CsvRow> measured_rows() {
  std::vector<CsvRow> rows = parse_csv(read_file(FARHEAP_SOURCE_DIR "/tests/data/hotspot.csv", kMiB));
  std::erase_if(rows,
                [](const CsvRow& row) { return row.at("collector") != "serial" && row.at("collector") != "parallel"; });
  return rows;
}

class HotSpotRow : public testing::TestWithParam<int> {};

TEST_P(HotSpotRow, IsMatched) {
  const CsvRow real = measured_rows().at(GetParam());
  std::string first;
  std::string second;
  std::istringstream(real.at("args")) >> first >> second;
  const std::string workload = real.at("workload") == "GcBench"
                                   ? "{name: gcbench, depth: " + first + ", rounds: " + second + "}"
                                   : "{name: lru-churn, slots: " + first + ", operations: " + second + "}";
  const CsvRow simulated = Workspace().run(
      "workload: " + workload,
      {"collector=" + std::string(real.at("collector") == "serial" ? "serial" : "{name: parallel, threads: 2}"),
       "heap.size=" + real.at("heap_mb") + "m", "heap.young=" + real.at("young_mb") + "m"});

  EXPECT_EQ(simulated.at("allocated_objects"), real.at("objects"));
  EXPECT_EQ(simulated.at("allocated_bytes"), real.at("allocated_bytes"));
  EXPECT_EQ(simulated.at("checksum"), real.at("checksum"));
  const auto expect_near = [&](const char* column, double share, double least) {
    EXPECT_NEAR(simulated.number(column), real.number(column), std::max(share * real.number(column), least)) << column;
  };
  expect_near("minor_count", 0.03, 0);
  expect_near("major_count", 0.1, 1);
  expect_near("promoted_bytes", 0.2, 0);
}

INSTANTIATE_TEST_SUITE_P(SerialAndParallel, HotSpotRow, testing::Range(0, 14));

}  // namespace
}  // namespace farheap
