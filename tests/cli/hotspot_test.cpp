#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/files.h"
#include "tests/support/program.h"

namespace farheap {
namespace {

/// What JDK 17 did with the two Java programs.
std::vector<CsvRow> measured_rows(const std::set<std::string>& collectors) {
  std::vector<CsvRow> rows = parse_csv(read_file(FARHEAP_SOURCE_DIR "/tests/data/hotspot.csv", kMiB));
  std::erase_if(rows, [&](const CsvRow& row) { return !collectors.contains(row.at("collector")); });
  return rows;
}

CsvRow simulate(const CsvRow& real) {
  std::string first;
  std::string second;
  std::istringstream(real.at("args")) >> first >> second;
  const std::string workload = real.at("workload") == "GcBench"
                                   ? "{name: gcbench, depth: " + first + ", rounds: " + second + "}"
                                   : "{name: lru-churn, slots: " + first + ", operations: " + second + "}";
  const std::string& collector = real.at("collector");
  const std::string& young = real.at("young_mb");
  CsvRow simulated = Workspace().run(
      "workload: " + workload,
      {"collector=" + (collector == "serial" ? collector : "{name: " + collector + ", threads: 2}"),
       "heap.size=" + real.at("heap_mb") + "m", "heap.young=" + (young == "default" ? "auto" : young + "m")});
  EXPECT_EQ(simulated.at("allocated_objects"), real.at("objects"));
  EXPECT_EQ(simulated.at("allocated_bytes"), real.at("allocated_bytes"));
  EXPECT_EQ(simulated.at("checksum"), real.at("checksum"));
  return simulated;
}

class HotSpotRow : public testing::TestWithParam<int> {};

TEST_P(HotSpotRow, IsMatched) {
  const CsvRow real = measured_rows({"serial", "parallel"}).at(GetParam());
  const CsvRow simulated = simulate(real);
  const auto expect_near = [&](const char* column, double share, double least) {
    EXPECT_NEAR(simulated.number(column), real.number(column), std::max(share * real.number(column), least)) << column;
  };
  expect_near("minor_count", 0.03, 0);
  expect_near("major_count", 0.1, 1);
  expect_near("promoted_bytes", 0.2, 0);
}

INSTANTIATE_TEST_SUITE_P(SerialAndParallel, HotSpotRow, testing::Range(0, 14));

class G1Row : public testing::TestWithParam<int> {};

TEST_P(G1Row, IsMatched) {
  const CsvRow real = measured_rows({"g1"}).at(GetParam());
  const CsvRow simulated = simulate(real);
  const auto evacuations = [&](const std::string& suffix) {
    return real.number("minor_count" + suffix) + real.number("mixed_count" + suffix);
  };
  if (real.at("young_mb") != "default" && real.number("failed_evacuations") == 0) {
    EXPECT_NEAR(simulated.number("minor_count"), evacuations(""), 0.15 * evacuations(""));
  } else {
    EXPECT_GE(simulated.number("minor_count"), evacuations("_min") / 1.5);
    EXPECT_LE(simulated.number("minor_count"), evacuations("_max") * 1.5);
  }
  if (real.number("concurrent_cycles") >= 2) {
    EXPECT_GE(simulated.number("concurrent_cycles"), 1);
  }
}

INSTANTIATE_TEST_SUITE_P(HotSpot, G1Row, testing::Range(0, 14));

TEST(HotSpotCms, IsMatchedWhereItHasSeveralCycles) {
  int rows = 0;
  for (const CsvRow& real : measured_rows({"cms"})) {
    if (real.number("concurrent_cycles") < 3) continue;
    const CsvRow simulated = simulate(real);
    EXPECT_NEAR(simulated.number("minor_count"), real.number("minor_count"), 0.1 * real.number("minor_count"));
    EXPECT_NEAR(simulated.number("concurrent_cycles"), real.number("concurrent_cycles"),
                0.5 * real.number("concurrent_cycles"));
    ++rows;
  }
  EXPECT_EQ(rows, 2);
}

}  // namespace
}  // namespace farheap
