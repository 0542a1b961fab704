#include "workloads/dataflow/program/tagging.h"

#include <gtest/gtest.h>

#include <map>

#include "workloads/dataflow/program/builder.h"

namespace farheap::dataflow {
namespace {

using Tags = std::map<std::string, std::string>;

class Tagging : public testing::Test {
 protected:
  void source(const std::string& name) { job_.generate(10, "key = i, value = i").as(name); }
  void cached(const std::string& name, const std::string& level = "MEMORY_ONLY") {
    source(name);
    job_.persist(name, storage_level(level));
  }

  /// The tagged steps by name. Of several with one name, the tags follow each other in the order of the text.
  Tags tags() {
    source("answer");
    job_.digest("answer");
    Program program = job_.finish();
    tag_steps(program);
    Tags found;
    for_each_statement(program.statements, [&](const Statement& statement) {
      for (const Step& step : statement.steps) {
        const Tag tag = TaggedSpace::of(step.backbone_site).tag;
        EXPECT_EQ(TaggedSpace::of(step.buffer_site).tag, tag);
        EXPECT_EQ(step.record_site.space, 0);
        if (tag == Tag::kNone || step.name == "answer") continue;
        EXPECT_FALSE(step.tag_reason.empty());
        found[step.name] += tag == Tag::kFast ? "D" : "N";
      }
    });
    return found;
  }

  ProgramBuilder job_;
};

TEST_F(Tagging, WhatALoopOnlyReadsIsFastAndWhatItRedefinesIsSlow) {
  cached("links");
  cached("ranks");
  cached("unused");
  source("never_kept");
  job_.loop(3, [&] {
    job_.from("links").unite("ranks").unite("never_kept").as("ranks");
    job_.persist("ranks", storage_level("MEMORY_ONLY_SER"));
  });
  EXPECT_EQ(tags(), (Tags{{"links", "D"}, {"ranks", "NN"}, {"unused", "N"}}));
}

TEST_F(Tagging, AnActionCountsBeforeOrInALoopButNotAfterIt) {
  for (const char* name : {"before", "inside", "after"}) source(name);
  job_.count("before");
  job_.loop(3, [&] {
    job_.from("before").unite("after").as("both");
    job_.count("inside");
  });
  job_.persist("after", storage_level("MEMORY_ONLY"));
  EXPECT_EQ(tags(), (Tags{{"before", "D"}, {"inside", "D"}, {"after", "N"}}));
}

TEST_F(Tagging, OneLoopThatOnlyReadsIsEnoughAmongNestedOnes) {
  job_.loop(3, [&] {
    cached("outer");
    cached("outer_only");
    job_.count("outer_only");
    job_.loop(3, [&] {
      job_.from("outer").filter("key > 1").as("inner");
      job_.count("inner");
    });
  });
  EXPECT_EQ(tags(), (Tags{{"outer", "D"}, {"outer_only", "N"}, {"inner", "N"}}));
}

TEST_F(Tagging, FollowsAliasesAndNotNames) {
  cached("table");
  job_.from("table").as("alias");
  cached("table");
  job_.loop(3, [&] { job_.count("alias"); });
  EXPECT_EQ(tags(), (Tags{{"table", "DN"}}));
}

TEST_F(Tagging, OffHeapIsSlowAndDiskHasNoTag) {
  cached("heap");
  cached("off_heap", "OFF_HEAP");
  cached("disk", "DISK_ONLY");
  job_.loop(3, [&] { job_.from("heap").unite("off_heap").unite("disk").as("all"); });
  EXPECT_EQ(tags(), (Tags{{"heap", "D"}, {"off_heap", "N"}}));
}

TEST_F(Tagging, WithoutALoopAllIsSlowAndSoBecomesFast) {
  cached("table");
  cached("off_heap", "OFF_HEAP");
  EXPECT_EQ(tags(), (Tags{{"table", "D"}, {"off_heap", "N"}}));
}

TEST_F(Tagging, ShufflesInheritBackwardsAndTheFastTagWins) {
  source("input");
  job_.from("input").distinct().as("shared");
  job_.from("shared").reduce_by_key("min").filter("key > 1").as("cold");
  job_.persist("cold", storage_level("MEMORY_ONLY"));
  job_.from("shared").unite("cold").as("hot");
  job_.persist("hot", storage_level("MEMORY_ONLY"));
  job_.loop(3, [&] { job_.count("hot"); });
  EXPECT_EQ(tags(), (Tags{{"shared", "D"}, {"cold/1", "N"}, {"cold", "N"}, {"hot", "D"}}));
}

TEST_F(Tagging, AShuffleInheritsFromTheNextIteration) {
  cached("links");
  source("ranks");
  job_.loop(3, [&] {
    job_.from("links").unite("ranks").as("sent");
    job_.persist("sent", storage_level("MEMORY_ONLY"));
    job_.from("sent").reduce_by_key("min").as("ranks");
  });
  EXPECT_EQ(tags(), (Tags{{"links", "D"}, {"sent", "N"}, {"ranks", "N"}}));
}

}  // namespace
}  // namespace farheap::dataflow
