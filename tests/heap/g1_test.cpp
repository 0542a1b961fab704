#include <gmock/gmock.h>

#include "tests/heap/test_heap.h"
#include "tests/support/random_graph.h"

namespace farheap {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::size_t count_phases(const TestHeap& test, const std::string& name) {
  const std::vector<PhaseRecord>& phases = test.heap.totals.phases;
  return std::count_if(phases.begin(), phases.end(), [&](const PhaseRecord& phase) { return phase.name == name; });
}

TEST(G1, LosesNothingOfGraphsThatAreRewiredDuringItsCycles) {
  std::uint64_t cycles = 0;
  std::uint64_t mixed = 0;
  std::uint64_t failures = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    const auto any_of = [&](std::vector<std::string> values) { return values[random.below(values.size())]; };
    // Paging slows the markers down, so that pauses fall into every step of a cycle.
    const TestMachine machine =
        TestMachine().with_tier("dram", {{"capacity", any_of({"10%", "100%"})}}).with_memory_servers();
    TestHeap test("g1",
                  {{"size", any_of({"3MiB", "4MiB"})},
                   {"young", any_of({"3%", "auto", "75%"})},
                   {"stress", any_of({"0", "0", "1500"})},
                   {"compressed_refs", seed % 4 == 1 ? "false" : "true"}},
                  {{"region_size", any_of({"16KiB", "32KiB", "128KiB"})},
                   {"concurrent_threads", any_of({"1", "3"})},
                   {"tenuring_limit", any_of({"0", "1", "15"})},
                   {"pause_goal", any_of({"100us", "200ms"})},
                   {"preventive", any_of({"true", "false"})},
                   {"marking_threshold", any_of({"0%", "20%"})},
                   {"adaptive_marking", "false"},
                   {"heap_waste", "0%"}},
                  machine);
    RandomGraph graph(test.heap, seed);
    test.run_actor([&] { graph.mutate_and_check(1 + static_cast<int>(seed % 3), 90000); });
    cycles += test.figure("concurrent_cycles");
    mixed += test.count(PauseKind::kMixed);
    failures += test.figure("failed_evacuations");
  }
  EXPECT_GT(cycles, 30);
  EXPECT_GT(mixed, 100);
  EXPECT_GT(failures, 0);
}

TEST(G1, FreesDeadHumongousArraysInYoungPauses) {
  TestHeap test("g1", {}, {{"region_size", "64KiB"}});
  test.run([&](Mutator& m) {
    const Class& longs = test.heap.classes().array_of(Type::kLong);
    const Handle kept(m, m.allocate_array(longs, 20000));
    const Address place = m.address_of(kept.get());
    for (int count = 0; count < 200; ++count) m.allocate_array(longs, 20000);
    EXPECT_EQ(m.address_of(kept.get()), place);
  });
  EXPECT_EQ(test.count(PauseKind::kFull), 0);
  EXPECT_EQ(test.figure("concurrent_cycles"), 0);
}

/// Keeps a table of arrays, and replaces them at random.
void churn(TestHeap& test, std::uint32_t slots, std::uint32_t bytes, int stores) {
  test.run([&](Mutator& m) {
    const Handle table(m, m.allocate_array(test.heap.classes().array_of(Type::kReference), slots));
    Random random(1);
    for (int count = 0; count < stores; ++count) {
      const Ref value = m.allocate_array(test.heap.classes().array_of(Type::kByte), bytes);
      m.set_ref_element(table.get(), static_cast<std::uint32_t>(random.below(slots)), value);
    }
  });
}

TEST(G1, RefinesCardsBesideTheProgram) {
  TestHeap test("g1", {{"size", "16MiB"}});
  churn(test, 500000, 0, 30000);
  EXPECT_GT(count_phases(test, "refine cards"), 0);
}

TEST(G1, ShortensItsPausesForATighterGoal) {
  const auto typical_pause = [](const std::string& goal) {
    TestHeap test("g1", {{"size", "24MiB"}, {"verify", "false"}},
                  {{"pause_goal", goal}, {"region_size", "128KiB"}, {"threads", "1"}},
                  TestMachine().with_tier("dram").with_cpu({{"frequency", "100MHz"}}));
    churn(test, 20000, 100, 700000);
    std::vector<Seconds> pauses;
    for (const PauseRecord& pause : test.heap.totals.pauses) {
      if (pause.kind == PauseKind::kYoung) pauses.push_back(pause.duration);
    }
    std::sort(pauses.begin(), pauses.end());
    return pauses.at(pauses.size() * 3 / 4);
  };
  const Seconds goal = typical_pause("1s") / 2;
  const Seconds bounded = typical_pause(std::to_string(goal) + "s");
  EXPECT_LT(bounded, goal);
  EXPECT_GT(bounded, goal / 2);
}

TEST(G1, TheVerifierCatchesASkippedBarrier) {
  TestHeap test("g1");
  const auto program = [&](Mutator& m) {
    const Class& references = test.heap.classes().array_of(Type::kReference);
    const Handle old(m, m.allocate_array(references, 1));
    m.collect();
    const Ref young = m.allocate_array(references, 1);
    m.memory.store_reference(m.address_of(old.get()) + references.base_bytes, m.address_of(young));
    m.collect();
  };
  EXPECT_THAT([&] { test.run(program); }, ThrowsMessage<RunError>(HasSubstr("is not remembered")));
}

TEST(G1, RefusesRegionsThatMakeNoSense) {
  const auto refusal = [](const char* cause) { return ThrowsMessage<Infeasible>(HasSubstr(cause)); };
  EXPECT_THAT([] { TestHeap("g1", {}, {{"region_size", "48KiB"}}); }, refusal("power of two"));
  EXPECT_THAT([] { TestHeap("g1", {}, {{"region_size", "1MiB"}}); }, refusal("would have 4"));
  EXPECT_THAT([] { TestHeap("g1", {{"young", "100%"}}); }, refusal("leaves no old one"));
}

class Regional : public testing::TestWithParam<std::string> {
 protected:
  static TestMachine machine() { return TestMachine().with_tier("dram", {{"capacity", "100%"}}).with_memory_servers(); }
};

TEST_P(Regional, FillsEvenATinyHeapBeforeItRunsOut) {
  TestHeap test(GetParam(), {{"size", "256KiB"}, {"overhead_limit", "false"}}, {}, machine());
  Bytes kept = 0;
  const auto program = [&](Mutator& m) {
    const Class& references = test.heap.classes().array_of(Type::kReference);
    for (Handle list(m);; kept += 64) {
      const Ref next = m.allocate_array(references, 12);
      m.set_ref_element(next, 0, list.get());
      list.set(next);
    }
  };
  EXPECT_THROW(test.run(program), OutOfMemory);
  EXPECT_GT(kept, 230 * kKiB);
}

TEST_P(Regional, KeepsAndUpdatesWhatAddedRootsPointAt) {
  struct Table : RootSet {
    void visit(ThreadContext& /*thread*/, const RootVisitor& visitor) override {
      for (Address& object : objects) object = visitor(object);
    }
    std::vector<Address> objects;
  } table;
  TestHeap test(GetParam(), {{"young", "10%"}}, {{"tenuring_limit", "0"}}, machine());
  test.heap.add_roots(table);
  test.run([&](Mutator& m) {
    constexpr std::uint32_t kKept = 2000;
    Random random(1);
    for (std::uint32_t count = 0; count < 60000; ++count) {
      const std::uint32_t index = count < kKept ? count : random.below(kKept);
      const Ref value = m.allocate_array(test.heap.classes().array_of(Type::kInt), 100);
      m.set_element(value, 99, index);
      if (count < kKept) table.objects.emplace_back();
      table.objects[index] = m.address_of(value);
    }
    for (std::uint32_t index = 0; index < kKept; ++index) {
      ASSERT_EQ(m.element<std::uint32_t>(m.ref_to(table.objects[index]), 99), index);
    }
  });
  EXPECT_GT(test.count(PauseKind::kMixed), 5);
}

INSTANTIATE_TEST_SUITE_P(Heap, Regional, testing::Values("g1", "semeru"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace farheap
