#include <gtest/gtest.h>

#include "tests/support/program.h"

namespace farheap {
namespace {

std::string config(const std::string& name) { return "base: " FARHEAP_SOURCE_DIR "/configs/" + name + ".yaml"; }

TEST(Hybrid, PageRanksLinksLandInDramAndItsContributionsInNvm) {
  const Workspace work;
  // The heap is large enough that neither old space overflows into the other.
  work.run(config("panthera"), {"machine.tiers.dram.capacity=33%", "workload.iterations=3", "heap.size=128GiB"});
  std::map<std::string, int> rdds;
  for (const CsvRow& rdd : work.csv("result/rdds.csv")) {
    if (rdd.at("storage").empty()) continue;
    ++rdds[rdd.at("name")];
    const bool is_hot = rdd.at("name") == "links";
    EXPECT_EQ(rdd.at("tag"), is_hot ? "dram" : "nvm");
    EXPECT_GT(rdd.number(is_hot ? "dram_bytes" : "nvm_bytes"), 1e6);
    EXPECT_EQ(rdd.number(is_hot ? "nvm_bytes" : "dram_bytes"), 0);
  }
  EXPECT_EQ(rdds, (std::map<std::string, int>{{"links", 1}, {"contributions", 3}}));
}

TEST(Hybrid, AnRddThatTurnsHotIsMovedToDram) {
  const Workspace work;
  work.run(config("changing-rdds"));
  const std::vector<CsvRow> rdds = work.csv("result/rdds.csv");
  const CsvRow& early = rdds.at(0);
  const CsvRow& late = rdds.at(1);
  EXPECT_EQ(early.at("tag") + early.at("final_tag"), "dramnvm");
  EXPECT_EQ(early.number("dram_bytes"), 0);
  EXPECT_EQ(late.at("final_tag"), "dram");
  EXPECT_EQ(late.number("nvm_bytes"), 0);
  EXPECT_GT(early.number("moves"), 0);
  EXPECT_GT(late.number("moves"), 0);
}

TEST(Hybrid, NoPolicyChangesAChecksumOrOverfillsDram) {
  const std::vector<CsvRow> rows = Workspace().sweep(R"(
machine: {base: panthera-paper, cpu: {llc: 64KiB}}
heap: {size: 3MiB, young: 16%, verify: true}
workload: {partitions: 4}
cases:
  tpp: {placement: {name: tpp, scan_period: 100us, scan_size: 1MiB}}
  memory-mode: {placement: memory-mode}
  unmanaged: {collector: unmanaged}
  panthera: {collector: panthera}
  kingsguard-n: {collector: kingsguard-n}
  kingsguard-w: {collector: kingsguard-w}
  teraheap: {collector: teraheap}
  teraheap-disk: {collector: {name: teraheap, tier: disk, page_cache: 64KiB}}
sweep:
  workload:
    - {name: pagerank, edges: 12000, vertices: 1000, iterations: 3, persist_contributions: true}
    - {name: components, edges: 3000, vertices: 1000, iterations: 3, rows: unsafe}
  machine.tiers.dram.capacity: [20%, 100%]
)");
  ASSERT_EQ(rows.size(), 32);
  std::map<std::string, std::string> checksums;
  for (const CsvRow& row : rows) {
    ASSERT_EQ(row.at("status"), "ok") << row.at("case");
    EXPECT_EQ(row.at("checksum"), checksums.try_emplace(row.at("workload"), row.at("checksum")).first->second);
    EXPECT_LE(row.number("dram_peak_bytes"), row.number("dram_capacity_bytes"));
  }
}

TEST(Hybrid, EnergyAndLifetimeFollowFromTheDeviceAndTheUnscaledCapacity) {
  const CsvRow run = Workspace().run(R"(
machine:
  base: dram-optane
  tiers:
    dram: {capacity: 1GiB, static_w_per_gib: 2}
    nvm: {capacity: 8GiB, static_w_per_gib: 0.5, read_pj_per_bit: 0, write_pj_per_bit: 100, endurance: 1000}
placement: bind
heap: {size: 1GiB}
workload: {name: gcbench, depth: 16}
scale: 64
)");
  const double time = run.number("time_s");
  const double media = 4 * run.number("nvm_write_bytes");  // Each evicted line costs Optane 256 bytes.
  EXPECT_NEAR(run.number("nvm_wear_bytes") / media, 1, 1e-9);
  EXPECT_NEAR(run.number("energy_j") / ((2 + 8 * 0.5) * time + media * 8 * 100e-12), 1, 1e-9);
  EXPECT_NEAR(run.number("nvm_lifetime_s") / (8 * 0x1p30 * 1000 / (media / time)), 1, 1e-9);
}

TEST(TeraHeap, DefaultsSuitLargeHeaps) {
  const Workspace work;
  work.write("job.yaml", "{workload: gcbench, collector: teraheap}");
  // The host may be too small for these, which is found out last.
  for (const std::string size : {"8g", "16g", "24g"}) {
    const ProgramRun check = work.farheap({"check", "job.yaml", "--set", "heap.size=" + size});
    EXPECT_TRUE(check.status == 0 || check.errors.find("host memory") != std::string::npos) << check.errors;
  }
}

}  // namespace
}  // namespace farheap
