#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "tests/support/program.h"

namespace farheap {
namespace {

using testing::HasSubstr;

/// Runs a job as real Spark 3.5.5 did, and compares the two.
class RealSpark : public testing::Test, public Workspace {
 protected:
  void compare(const std::string& job, const std::string& input, const std::string& level,
               const std::string& workload) {
    // The last such row is the one without shuffle compression, where there is one.
    for (const CsvRow& row : parse_csv(read_file(FARHEAP_SOURCE_DIR "/tests/data/spark.csv", kMiB))) {
      if (row.at("job") == job && row.at("input") == input && row.at("storage_level") == level) {
        if (row.at("collector") == "parallel") real_ = row;
      }
    }
    ours_ = run("{base: " FARHEAP_SOURCE_DIR "/benchmarks/spark/like-spark.yaml, workload: " + workload + "}");
    EXPECT_EQ(ours_.at("shuffle_records"), real_.at("shuffle_records_written"));
    EXPECT_EQ(ours_.number("shuffle_bytes"), 18 * real_.number("shuffle_records_written"));
    EXPECT_EQ(ours_.at("stages"), real_.at("stages"));
    if (level == "NONE") return;
    EXPECT_NEAR(ours_.number("cached_bytes") / real_.number("heap_freed_by_unpersist_bytes"), 1,
                level == "MEMORY_ONLY" ? 0.1 : 0.25);
  }

  void compare_ranks() const {
    std::vector<std::pair<double, std::string>> ranks;
    double sum = 0;
    for (const CsvRow& row : csv("result/answer.csv"))
      sum += ranks.emplace_back(row.number("rank"), row.at("vertex")).first;
    std::ranges::sort(ranks, std::greater());
    ASSERT_EQ(ranks.size(), real_.number("result_count"));
    EXPECT_NEAR(sum / real_.number("rank_sum"), 1, 1e-9);
    for (int place = 0; place < 5; ++place) {
      const std::string top = "top" + std::to_string(place + 1);
      EXPECT_EQ(ranks[place].second, real_.at(top + "_id"));
      EXPECT_NEAR(ranks[place].first, real_.number(top + "_rank"), 1e-9);
    }
  }

  /// Spark's bytes are without the garbage of its size estimator and its start-up: see docs/dataflow.md.
  void compare_allocation(double spark_bytes) const {
    EXPECT_THAT(ours_.number("allocated_bytes") / spark_bytes, testing::AllOf(testing::Gt(1 / 1.5), testing::Lt(1.5)));
  }

  CsvRow real_;
  CsvRow ours_;
};

TEST_F(RealSpark, RanksTheFacebookGraph) {
  const std::string graph = FARHEAP_SOURCE_DIR "/../shared/reference/graphs/facebook_combined.txt";
  if (!std::filesystem::exists(graph)) GTEST_SKIP() << "needs SNAP's ego-Facebook graph in " << graph;
  for (const std::string level : {"MEMORY_ONLY", "MEMORY_ONLY_SER"}) {
    compare("pagerank", "ego-Facebook", level, "{name: pagerank, input: " + graph + ", storage: " + level + "}");
    compare_ranks();
  }
}

TEST_F(RealSpark, RanksTheGeneratedGraph) {
  compare("pagerank", "generated", "MEMORY_ONLY", "pagerank");
  compare_ranks();
  compare_allocation(4.0e9);
}

TEST_F(RealSpark, Groups) {
  compare("groupbykey", "generated", "MEMORY_ONLY", "groupby");
  EXPECT_EQ(ours_.at("checksum"), real_.at("checksum"));
  EXPECT_EQ(csv("result/answer.csv").size(), real_.number("result_count"));
  compare_allocation(0.71e9);
}

TEST_F(RealSpark, Joins) {
  compare("join", "generated", "NONE", "join");
  EXPECT_EQ(ours_.at("checksum"), real_.at("checksum"));
  EXPECT_EQ(csv("result/answer.csv").at(0).at("records"), real_.at("result_count"));
  compare_allocation(1.12e9);
}

TEST(Dataflow, ChecksumsDependOnNoMachine) {
  const Workspace work;
  for (const std::string job : {"pagerank", "kmeans", "wordcount"}) {
    const std::string config = "{scale: 128, workload: " + job + "}";
    const CsvRow one = work.run(config);
    const CsvRow three = work.run(config, {"machine.cpu.servers=3"});
    EXPECT_EQ(three.at("checksum"), one.at("checksum"));
    EXPECT_EQ(three.at("shuffle_bytes"), one.at("shuffle_bytes"));
    // Five or six of the eight partitions are on other servers than the one that reads.
    EXPECT_GT(three.number("network_bytes"), 0.6 * three.number("shuffle_bytes"));
    EXPECT_EQ(work.run(config, {"machine=far-memory", "workload.rows=unsafe-offheap"}).at("checksum"),
              one.at("checksum"));
    EXPECT_EQ(work.run(config, {"machine=dram-optane", "machine.cpu.servers=2", "collector=g1"}).at("checksum"),
              one.at("checksum"));
  }
}

TEST(Dataflow, AUsersPageRankEqualsTheBuiltInOneAndRunsAgainFromItsSavedConfig) {
  const Workspace work;
  work.run("{scale: 128, workload: pagerank}");
  const std::vector<CsvRow> built_in = work.csv("result/answer.csv");
  const std::string checksum =
      work.run("{scale: 128, base: " FARHEAP_SOURCE_DIR "/configs/own-job.yaml}").at("checksum");
  const std::vector<CsvRow> own = work.csv("result/answer.csv");
  ASSERT_EQ(own.size(), built_in.size());
  for (std::size_t row = 0; row < own.size(); ++row)
    EXPECT_NEAR(own[row].number("rank"), built_in[row].number("rank"), 1e-9);
  EXPECT_EQ(work.run(work.read("result/config.yaml")).at("checksum"), checksum);
}

TEST(Dataflow, AUsersJobReadsATable) {
  const Workspace work;
  work.write("sales.csv", "city,amount\nOslo,1.5\nRome,4\nOslo,2\nBern,0.25\n");
  work.run(R"(
workload:
  name: dataflow
  input: sales.csv
  job:
    - totals:
        - {read: table, fields: "string city, double amount"}
        - {reduce_by_key: sum, within: 1e6}
        - map: amount, city
        - sort_by_key: descending
    - {collect: totals, take: 2}
)");
  EXPECT_THAT(work.csv("result/answer.csv"), testing::ElementsAre(CsvRow{{{"amount", "4"}, {"city", "Rome"}}},
                                                                  CsvRow{{{"amount", "3.5"}, {"city", "Oslo"}}}));
}

TEST(Dataflow, AMistakeInAJobOrItsInputHasItsLine) {
  const Workspace work;
  work.write("edges.txt", "1 2\n3\n");
  const std::string start =
      "workload:\n  name: dataflow\n  job:\n    - a:\n        - generate: 5\n          fields: k = i, v = 0.5\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"        - map: k, w = vv + 1\n",
       "job.yaml:7: workload.job: in 'k, w = vv + 1': no field or broadcast is called 'vv'"},
      {"        - reduce_by_key: sum\n", "job.yaml:7: workload.job: summing 'v' needs 'within'"},
      {"        - fliter: k > 1\n", "job.yaml:7: workload.job: 'fliter' is no step; did you mean 'filter'?"},
      {"    - persist: a\n      levle: DISK_ONLY\n", "job.yaml:8: workload.job: 'persist' has no option 'levle'"},
      {"    - collect: b\n", "job.yaml:7: workload.job: nothing is called 'b'"},
      {"    - repeat: 2\n      do:\n        - a: [{from: a}, {map: k}]\n", "job.yaml:7: workload.job: 'a' must leave"},
      {"    - count: a\n", "job.yaml:3: workload.job: a job ends with a collect"},
      {"    - b: [read: edges]\n  input: edges.txt\n", "edges.txt:2: expected 2 columns"}};
  for (const auto& [rest, message] : cases) {
    const ProgramRun check = work.farheap({"check", work.write("job.yaml", start + rest)});
    EXPECT_EQ(check.status, 2);
    EXPECT_THAT(check.errors, HasSubstr(message));
  }
}

}  // namespace
}  // namespace farheap
