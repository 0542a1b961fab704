#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "base/files.h"
#include "tests/support/program.h"

namespace farheap {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

const std::string kSmall =
    "workload: {name: lru-churn, slots: 1000, operations: 100000}\nseed: 5\nheap: {size: 8MiB}\n";

class Cli : public testing::Test, public Workspace {};

TEST_F(Cli, RunWritesAResultFolder) {
  write("small.yaml", kSmall);
  const ProgramRun result = farheap({"run", "small.yaml", "--out", "r"});
  ASSERT_EQ(result.status, 0) << result.errors;
  EXPECT_THAT(result.out, HasSubstr("r/summary.csv"));
  const CsvRow summary = csv("r/summary.csv").at(0);
  EXPECT_EQ(summary.at("checksum"), "0x437b0131ae00c9d2");  // From benchmarks/jvm/LruChurn.java on HotSpot.
  EXPECT_EQ(summary.at("machine"), "dram");
  EXPECT_EQ(summary.at("collector"), "parallel");
  double paused = 0;
  for (const CsvRow& pause : csv("r/pauses.csv")) paused += pause.number("duration_s");
  EXPECT_GT(paused, 0);
  EXPECT_DOUBLE_EQ(summary.number("pause_total_s"), paused);
  for (const char* name :
       {"phases.csv", "tiers.csv", "timeline.csv", "config.yaml", "small.yaml", "host_memory_bytes"}) {
    EXPECT_THAT(read("r/manifest.json"), HasSubstr(name));
  }
}

TEST_F(Cli, BadInputGetsExit2WithPlaceAndCauseAndWritesNothing) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"heap:\n  sise: 1GiB", "c.yaml:3: heap.sise: unknown key; did you mean 'size'?"},
      {"colector: serial", "c.yaml:2: colector: unknown key; did you mean 'collector'?"},
      {"collector: seriel", "c.yaml:2: collector: 'seriel' is not a collector; did you mean 'serial'?"},
      {"machine: dram-optain", "did you mean 'dram-optane'?"},
      {"seed: 1\nseed: 2", "c.yaml:3: seed: repeated key; it is also on line 2"},
      {"heap: {size: 1g}\nheap.size: 2g", "c.yaml:3: heap.size: repeated key"},
      {"collector: {threads: 0}", "c.yaml:2: collector.threads: '0' is out of range"},
      {"machine.tiers.dram:\n  read_latency: 80", "c.yaml:3: machine.tiers.dram.read_latency: '80' has no unit"},
      {"machine:", "c.yaml:2: machine: has no value"},
      {"heap.size: [1g, 2g]", "c.yaml:2: heap.size: takes one value"},
      {"base: missing.yaml", "c.yaml:2: missing.yaml: cannot be read"},
      {"heap.size: 1GiB\nmachine.tiers.dram.capacity: 64MiB", "c.yaml:3: machine.tiers.dram.capacity:"},
  };
  for (const auto& [yaml, message] : cases) {
    write("c.yaml", "workload: gcbench\n" + yaml + "\n");
    for (const char* command : {"run", "check"}) {
      const ProgramRun result = farheap({command, "c.yaml"});
      EXPECT_EQ(result.status, 2) << yaml;
      EXPECT_THAT(result.errors, HasSubstr(message));
      EXPECT_EQ(result.out, "");
    }
  }
  EXPECT_FALSE(has("out"));
}

TEST_F(Cli, BadArgumentsGetExit2) {
  write("c.yaml", kSmall);
  write("e.yaml", kSmall + "sweep: {seed: [1, 2]}");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{}, "Usage"},
      {{"swep"}, "did you mean 'sweep'?"},
      {{"run"}, "is missing"},
      {{"run", "c.yaml", "e.yaml"}, "unexpected argument"},
      {{"run", "c.yaml", "--ot", "x"}, "did you mean '--out'?"},
      {{"run", "c.yaml", "--set", "heap.size"}, "KEY=VALUE"},
      {{"run", "c.yaml", "--set", "heap.size=big"}, "--set heap.size=big: heap.size: 'big' is not a size"},
      {{"run", "c.yaml", "--out", "c.yaml"}, "is not a folder"},
      {{"run", "c.yaml", "--out", "."}, "is no earlier result"},
      {{"run", "."}, "cannot be read"},
      {{"run", "e.yaml"}, "farheap sweep"},
      {{"sweep", "e.yaml", "--jobs", "0"}, "--jobs"},
      {{"sweep", "e.yaml", "--set", "sweep.heap.size=[8m, 8 parsecs]"}, "is not a size"},
      {{"sweep", "e.yaml", "--set", "sweep.quantum={from: 100, to: 9000, step: 1}"}, "limit of 10000 points"},
      {{"sweep", "e.yaml", "--set", "sweep.seed={from: 1, to: 1e9, step: 1}"}, "000000000 points, more than"},
      {{"validate", "--only", "bandwith"}, "did you mean 'bandwidth'?"},
      {{"sweep", "e.yaml", "--set", "baseline=nobody"}, "is not a case"},
      {{"sweep", "e.yaml", "--set", "plots=[{x: seed, y: time}]"}, "no column 'time'"},
      {{"list", "colectors"}, "did you mean 'collectors'?"},
  };
  for (const auto& [arguments, message] : cases) {
    const ProgramRun result = farheap(arguments);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_THAT(result.errors, HasSubstr(message));
  }
  EXPECT_THAT(files(""), ElementsAre(Key("c.yaml"), Key("e.yaml")));
}

TEST_F(Cli, ASetUpLargerThanTheHostGetsExit2) {
  if (static_cast<Bytes>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) >= 1024 * kGiB)
    GTEST_SKIP() << "this host holds any heap";
  write("c.yaml", "workload: gcbench\nheap.size: 1TiB");
  write("e.yaml", "workload: gcbench\nsweep: {heap.size: [64MiB, 1TiB]}");
  for (const ProgramRun& result : {farheap({"run", "c.yaml"}), farheap({"sweep", "e.yaml"})}) {
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.errors, ContainsRegex("yaml:2: heap.size: this set-up may need .* of host memory"));
  }
  EXPECT_FALSE(has("out"));
}

TEST_F(Cli, AnchorsAndMergesWork) {
  const std::vector<CsvRow> rows =
      sweep(kSmall + "cases:\n  a: &a {collector: serial, seed: 7}\n  b: {<<: *a, seed: 8}\n  c: *a\n");
  EXPECT_EQ(rows.at(1).at("collector"), "serial");
  EXPECT_EQ(rows.at(1).at("seed"), "8");
  EXPECT_EQ(rows.at(2).at("point"), rows.at(0).at("point"));
}

TEST_F(Cli, AHeapThatRunsOutIsAResultWithExit1) {
  for (const std::string collector : {"epsilon", "serial", "parallel"}) {
    const CsvRow summary = run(kSmall, {"workload.slots=100000", "collector=" + collector}, 1);
    EXPECT_EQ(summary.at("status"), "out-of-memory");
    EXPECT_EQ(summary.at("time_s") + summary.at("checksum"), "");
  }
}

TEST_F(Cli, SavedConfigGivesTheSameBytesWithoutItsSources) {
  write("lab/device.yaml", "read_latency: 400ns");
  write("lab/rack.yaml", "base: far-memory\nmemory_servers: {device: device.yaml}");
  for (const std::string machine : {"lab/rack.yaml", "dram", "numa", "dram-optane", "dram-cxl", "far-memory"}) {
    const CsvRow summary = run(kSmall + "machine: " + machine);
    EXPECT_EQ(summary.at("machine"), std::filesystem::path(machine).stem());
    std::filesystem::remove_all(path("lab"));
    ASSERT_EQ(farheap({"run", "result/config.yaml", "--out", "again"}).status, 0);
    EXPECT_EQ(files("again", ".csv"), files("result", ".csv")) << machine;
    EXPECT_EQ(farheap({"check", "again/config.yaml"}).out, read("result/config.yaml"));
  }
}

TEST_F(Cli, EachDistinctConfigGetsItsOwnFolder) {
  write("c.yaml", kSmall);
  for (const char* set : {"heap.size=8MiB", "heap.size=8192k", "heap.size=9MiB"})
    farheap({"run", "c.yaml", "--set", set});
  EXPECT_EQ(files("out", "summary.csv").size(), 2U);
}

const std::string kExperiment = kSmall + R"(
machine: far-memory
cases:
  local: {machine.tiers.dram.capacity: 100%}
  "=paged, \"slow\"": {}
  too-small: {collector: epsilon}
  impossible: {heap.young: 1GiB}
sweep:
  machine.tiers.dram.capacity: [25%, 50%]
baseline: local
)";

TEST_F(Cli, SweepCrossesCasesWithValues) {
  const std::vector<CsvRow> rows = sweep(kExperiment);
  ASSERT_EQ(rows.size(), 8U);
  EXPECT_EQ(rows[0].at("point"), rows[1].at("point"));
  EXPECT_EQ(rows[1].at("speedup"), "1");
  EXPECT_EQ(rows[2].at("case"), "'=paged, \"slow\"");
  EXPECT_EQ(rows[2].at("machine.tiers.dram.capacity"), "0.25");
  EXPECT_GT(rows[2].number("slowdown"), 1);
  EXPECT_EQ(rows[2].number("speedup"), rows[0].number("time_s") / rows[2].number("time_s"));
  EXPECT_EQ(rows[4].at("status"), "out-of-memory");
  EXPECT_EQ(rows[6].at("status"), "infeasible");
  EXPECT_EQ(rows[4].at("speedup") + rows[6].at("speedup") + rows[6].at("time_s"), "");

  const std::string point = "result/points/" + rows[3].at("point");
  write("c.yaml", kSmall + "machine: {base: far-memory, tiers.dram.capacity: 50%}");
  farheap({"run", "c.yaml", "--out", "alone"});
  EXPECT_EQ(files("alone", ".csv"), files(point, ".csv"));
  EXPECT_EQ(csv("alone/summary.csv").at(0).at("time_s"), rows[3].at("time_s"));
}

TEST_F(Cli, SweepBytesDependOnNeitherJobsNorWhereItsConfigCameFrom) {
  write("e.yaml", kExperiment);
  ASSERT_EQ(farheap({"sweep", "e.yaml", "--jobs", "1", "--out", "one"}).status, 0);
  ASSERT_EQ(farheap({"sweep", "e.yaml", "--jobs", "5", "--out", "five"}).status, 0);
  ASSERT_EQ(farheap({"sweep", "one/config.yaml", "--out", "saved"}).status, 0);
  EXPECT_EQ(files("five", ".csv"), files("one", ".csv"));
  EXPECT_EQ(files("saved", ".csv"), files("one", ".csv"));
}

TEST_F(Cli, AnInterruptedSweepOrFailedWriteLeavesTheEarlierResult) {
  sweep(kSmall);
  const auto shown = [&] {
    auto all = files("result");
    std::erase_if(all, [](const auto& file) { return file.first.starts_with(".farheap-points"); });
    return all;
  };
  const auto before = shown();
  const ProgramRun stopped =
      farheap({"sweep", "input.yaml", "--out", "result", "--set", "sweep.workload.operations=[1, 1e9]"},
              {"timeout", "--preserve-status", "--foreground", "0.5"});
  EXPECT_EQ(stopped.status, 128 + SIGTERM);
  EXPECT_EQ(shown(), before);
  for (const char* command : {"run", "sweep"}) {
    const ProgramRun failed = farheap({command, "input.yaml", "--out", "result"}, {"prlimit", "--fsize=1000"});
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.errors, HasSubstr("cannot be written"));
    EXPECT_EQ(shown(), before);
  }
}

TEST_F(Cli, ListsAndHelp) {
  EXPECT_THAT(farheap({"list", "collectors"}).out, ContainsRegex("(^|\n)serial  "));
  EXPECT_THAT(farheap({"list", "machines"}).out, ContainsRegex("\nfar-memory  "));
  EXPECT_THAT(farheap({"list", "keys"}).out, ContainsRegex("\nheap.size  "));
  EXPECT_THAT(farheap({"sweep", "--help"}).out, HasSubstr("--jobs"));
  EXPECT_THAT(farheap({"--version"}).out, ContainsRegex("^farheap [0-9]"));
}

TEST_F(Cli, EveryShippedConfigAndExperimentPassesCheck) {
  for (const std::string folder : {"configs", "experiments"}) {
    for (const auto& entry : std::filesystem::directory_iterator(FARHEAP_SOURCE_DIR "/" + folder)) {
      if (entry.path().extension() != ".yaml") continue;
      const ProgramRun result = farheap({"check", entry.path()});
      EXPECT_EQ(result.status, 0) << result.errors;
    }
  }
}

TEST_F(Cli, ReferencePagesAreCurrent) {
  for (const std::string topic : {"keys", "columns"}) {
    const std::string page = "docs/" + topic + ".md";
    EXPECT_TRUE(farheap({"list", topic, "--markdown"}).out == read_file(FARHEAP_SOURCE_DIR "/" + page, kMiB))
        << "run: build/farheap list " << topic << " --markdown > " << page;
  }
}

}  // namespace
}  // namespace farheap
