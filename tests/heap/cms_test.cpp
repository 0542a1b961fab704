#include "tests/heap/test_heap.h"
#include "tests/support/random_graph.h"

namespace farheap {
namespace {

TEST(Cms, KeepsRandomGraphsThroughConstantCycles) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    TestHeap test("cms", {{"size", "6MiB"}, {"young", "256KiB"}},
                  {{"marking_threshold", "0%"},
                   {"tenuring_limit", std::to_string(seed % 2)},
                   {"concurrent_threads", std::to_string(1 + seed % 3)},
                   {"threads", "3"}});
    RandomGraph graph(test.heap, seed);
    test.run_actor([&] {
      graph.mutate_on_threads(2, 30000);
      test.heap.run_mutator([&](Mutator& m) { graph.check(m, false); });
    });
    EXPECT_GE(test.figure("concurrent_cycles"), 3);
  }
}

/// Promotes 40 MiB through a ring that keeps 1 MiB alive, in an old generation of under 4 MiB.
void churn(TestHeap& test, std::uint64_t steps_between_objects) {
  constexpr std::uint32_t kSlots = 1024;
  test.run([&](Mutator& m) {
    // A long list, so that marking takes a while.
    Handle list(m);
    for (int node = 0; node < 20000; ++node) {
      const Ref next = m.allocate_array(test.heap.classes().array_of(Type::kReference), 1);
      m.set_ref_element(next, 0, list.get());
      list.set(next);
    }
    const Handle ring(m, m.allocate_array(test.heap.classes().array_of(Type::kReference), kSlots));
    for (std::uint32_t index = 0; index < 40 * kSlots; ++index) {
      const Ref array = m.allocate_array(test.heap.classes().array_of(Type::kByte), 500 + index % 1000);
      m.set_ref_element(ring.get(), index % kSlots, array);
      m.count(Op::kArithmetic, steps_between_objects);
    }
  });
}

TEST(Cms, NeedsNoFullCollectionWhileItKeepsUp) {
  TestHeap test("cms", {{"young", "256KiB"}, {"verify", "false"}});
  churn(test, 100000);
  EXPECT_EQ(test.count(PauseKind::kFull), 0);
  EXPECT_GT(test.heap.totals.promoted_bytes, 35 * kMiB);
  EXPECT_GE(test.figure("concurrent_cycles"), 10);
}

TEST(Cms, FallsBackOnAFullCollectionWhenItStartsTooLate) {
  TestHeap test("cms", {{"young", "512KiB"}, {"verify", "false"}},
                {{"adaptive_marking", "false"}, {"marking_threshold", "85%"}});
  churn(test, 0);
  EXPECT_GT(test.figure("concurrent_mode_failures"), 0);
  EXPECT_GE(test.count(PauseKind::kFull), test.figure("concurrent_mode_failures"));
}

}  // namespace
}  // namespace farheap
