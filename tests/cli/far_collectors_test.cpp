#include <gtest/gtest.h>

#include <array>

#include "tests/support/program.h"

namespace farheap {
namespace {

constexpr std::array kWorkloads{
    "gcbench, depth: 12",
    "lru-churn, slots: 15000, operations: 200000",
    "kv-service, keys: 8000, requests: 10000, compute: 100",
    "synthetic, live: 3MiB, allocated: 30MiB, replaced: 20%",
    "pagerank, edges: 30000, vertices: 1500, iterations: 3",
    "components, edges: 15000, vertices: 2000",
    "kmeans, points: 12000, iterations: 3",
    "svm, points: 12000, iterations: 3",
    "groupby, records: 60000, keys: 3000",
    "join, records: 40000, right_records: 10000, keys: 10000",
    "wordcount, lines: 10000, vocabulary: 4000",
};

class FarWorkload : public testing::TestWithParam<std::size_t> {};

TEST_P(FarWorkload, KeepsItsChecksumUnderG1AndSemeru) {
  const std::size_t index = GetParam();
  const std::string config = std::string("heap: {size: 12MiB}\nworkload: {name: ") + kWorkloads.at(index) + "}";
  const std::string expected = Workspace().run(config).at("checksum");
  for (const char* collector : {"g1", "semeru"}) {
    const CsvRow summary = Workspace().run(
        config, {std::string("collector=") + collector, "machine=far-memory", "heap.verify=true",
                 "machine.memory_servers.count=" + std::to_string(1 + index % 8),
                 std::string("machine.tiers.dram.capacity=") + std::array{"5%", "25%", "50%", "100%"}.at(index % 4),
                 std::string("machine.network.latency=") + std::array{"1us", "30us", "1ms"}.at(index % 3)});
    EXPECT_EQ(summary.at("checksum"), expected) << collector;
    EXPECT_GT(summary.number("pause_count"), 0) << collector;
  }
}

INSTANTIATE_TEST_SUITE_P(FarMemory, FarWorkload, testing::Range<std::size_t>(0, kWorkloads.size()));

TEST(FarMemory, SemeruMovesTheOldGenerationsWorkToEachMemoryServer) {
  const std::string config =
      "machine: {base: far-memory, cpu: {servers: 2}}\nheap: {size: 8MiB, verify: true}\n"
      "workload: {name: pagerank, edges: 50000, vertices: 2500, iterations: 3}";
  const CsvRow g1 = Workspace().run(config, {"collector=g1"});
  const Workspace work;
  const CsvRow semeru = work.run(config, {"collector=semeru"});
  EXPECT_EQ(semeru.at("checksum"), g1.at("checksum"));
  EXPECT_EQ(g1.number("remote_gc_cpu_s"), 0);
  EXPECT_LT(semeru.number("collector_page_faults"), g1.number("collector_page_faults"));

  std::map<std::string, double> cpu;
  for (const CsvRow& phase : work.csv("result/phases.csv")) cpu[phase.at("server")] += phase.number("cpu_s");
  EXPECT_GT(cpu["memory0"], 0);
  EXPECT_GT(cpu["memory1"], 0);
  EXPECT_NEAR(cpu["memory0"] + cpu["memory1"], semeru.number("remote_gc_cpu_s"), 1e-6);
}

}  // namespace
}  // namespace farheap
