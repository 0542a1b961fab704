#include "heap/collectors/semeru/semeru.h"

#include <gmock/gmock.h>

#include "tests/heap/test_heap.h"
#include "tests/support/random_graph.h"

namespace farheap {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TestMachine far_memory(const std::string& local = "25%", int servers = 2, const std::string& latency = "3us") {
  TestMachine machine;
  machine.with_tier("dram", {{"capacity", local}}).with_memory_servers({{"count", std::to_string(servers)}});
  machine.network.set("latency", latency);
  return machine;
}

TEST(Semeru, LosesNothingOfGraphsThatAreRewiredDuringItsTraces) {
  std::uint64_t compacted = 0;
  std::uint64_t evacuated = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    const auto any_of = [&](std::vector<std::string> values) { return values[random.below(values.size())]; };
    TestMachine machine = far_memory(any_of({"10%", "25%", "50%", "100%"}), static_cast<int>(1 + seed % 8),
                                     any_of({"1us", "30us", "1ms"}));
    // Slow servers keep their traces running over several pauses.
    machine.memory_servers->set("frequency", any_of({"10MHz", "100MHz", "1.2GHz"}));
    TestHeap test("semeru",
                  {{"size", any_of({"3MiB", "4MiB"})},
                   {"young", any_of({"5%", "auto"})},
                   {"compressed_refs", seed % 4 == 1 ? "false" : "true"}},
                  {{"reclaim", seed % 6 == 0 ? "local" : "remote"},
                   {"order", any_of({"depth-first", "breadth-first"})},
                   {"region_size", any_of({"16KiB", "32KiB", "128KiB"})},
                   {"tenuring_limit", any_of({"0", "1", "3"})},
                   {"hand_over_cached", any_of({"25%", "100%"})},
                   {"live_threshold", any_of({"30%", "95%"})}},
                  machine);
    RandomGraph graph(test.heap, seed);
    test.run_actor([&] { graph.mutate_and_check(1 + static_cast<int>(seed % 3), 90000); });
    compacted += test.figure("remote_compacted_regions");
    evacuated += test.figure("local_evacuated_regions");
    if (seed % 6 == 0) {
      EXPECT_EQ(test.figure("remote_compacted_regions"), 0);
    }
  }
  EXPECT_GT(compacted, 500);
  EXPECT_GT(evacuated, 50);
}

/// A heap in which every pause promotes, every region is handed over, and the memory servers do all the reclaiming.
class OldHeap {
 public:
  explicit OldHeap(const std::string& order = "depth-first", const std::string& local = "100%")
      : test("semeru", {},
             {{"threads", "1"},
              {"tenuring_limit", "0"},
              {"hand_over_cached", "100%"},
              {"well_cached", "100%"},
              {"order", order}},
             far_memory(local)),
        node(test.heap.classes().define("Node",
                                        {{"id", Type::kLong}, {"a", Type::kReference}, {"b", Type::kReference}})),
        id(node.offset_of("id")),
        a(node.offset_of("a")),
        b(node.offset_of("b")) {}

  semeru::Semeru& collector() const { return dynamic_cast<semeru::Semeru&>(test.heap.collector()); }

  /// Each pause comes after the memory servers have had time to finish.
  void pause(Mutator& m, int times = 1) {
    for (; times > 0; --times) {
      m.blocking([this] {
        test.scheduler.sleep(1);
        test.heap.with_world_stopped([this] { collector().collect(Effort::kUsual, "Test"); });
      });
    }
  }

  /// A list through `b`, numbered from `length` down to 1. Each `a` holds `padding` bytes, if any.
  Ref make_list(Mutator& m, std::uint64_t length, std::uint32_t padding = 0) {
    Handle head(m);
    for (std::uint64_t number = 1; number <= length; ++number) {
      const Handle pad(m, padding > 0 ? m.allocate_array(test.heap.classes().array_of(Type::kByte), padding) : Ref{});
      const Ref next = m.allocate(node);
      m.store(next, id, number);
      m.store_ref(next, b, head.get());
      m.store_ref(next, a, pad.get());
      head.set(next);
    }
    return head.get();
  }

  void drop_padding(Mutator& m, Ref list) const {
    for (; list; list = m.load_ref(list, b)) m.store_ref(list, a, {});
  }

  TestHeap test;
  const Class& node;
  Bytes id, a, b;
};

/// Promotes a padded list, drops its padding, lets `meddle` in just before the compaction, and changes the list.
void compact_a_changed_list(OldHeap& heap, const std::function<void()>& meddle) {
  heap.test.run([&](Mutator& m) {
    const Handle list(m, heap.make_list(m, 1000, 400));
    heap.pause(m, 2);
    heap.drop_padding(m, list.get());
    heap.pause(m, 2);
    ASSERT_EQ(heap.test.figure("remote_compacted_regions"), 0);
    meddle();
    for (Ref at = list.get(); at; at = m.load_ref(at, heap.b)) m.store(at, heap.id, std::uint64_t{7});
    heap.pause(m);
  });
}

TEST(Semeru, CompactsOnTheMemoryServers) {
  OldHeap heap;
  compact_a_changed_list(heap, [] {});
  EXPECT_GE(heap.test.figure("remote_compacted_regions"), 5);
  // Of 448,000 bytes the list is left, and at most two regions whose turn has not come.
  EXPECT_LE(heap.test.heap.used_bytes(), 32000 + 128 * kKiB);
  EXPECT_EQ(heap.test.count(PauseKind::kFull), 0);
  EXPECT_EQ(heap.test.machine.traffic_of("network").faults, 0);
}

TEST(Semeru, FailsVerificationWithoutTheWriteBackBeforeACompaction) {
  OldHeap heap;
  EXPECT_THAT([&] { compact_a_changed_list(heap, [&] { heap.collector().omit_write_back(); }); },
              ThrowsMessage<RunError>(HasSubstr("heap verification failed after pause")));
}

TEST(Semeru, FailsVerificationWithoutTheInvalidationAfterACompaction) {
  OldHeap heap;
  EXPECT_THAT([&] { compact_a_changed_list(heap, [&] { heap.collector().omit_invalidation(); }); },
              ThrowsMessage<RunError>(HasSubstr("heap verification failed after pause")));
}

/// Moves the only reference to a list from one object to its neighbour, which no barrier notices, and drops the first.
/// A server that still has the old page finds the neighbour empty, and so never learns of the list.
void rewire_within_a_region(OldHeap& heap, bool omits_write_back) {
  heap.test.run([&](Mutator& m) {
    Handle first(m, heap.make_list(m, 2));
    const Handle second(m, m.load_ref(first.get(), heap.b));
    const Ref list = heap.make_list(m, 8000);
    m.store_ref(first.get(), heap.a, list);
    heap.pause(m, 3);
    if (omits_write_back) heap.collector().omit_write_back();
    m.store_ref(second.get(), heap.a, m.load_ref(first.get(), heap.a));
    first.set({});
    heap.pause(m, 6);
    EXPECT_EQ(take_census(heap.test.heap).objects, 8001);
  });
}

TEST(Semeru, FailsVerificationWithoutTheWriteBackBeforeAHandOver) {
  OldHeap sound;
  rewire_within_a_region(sound, false);
  OldHeap broken;
  EXPECT_THAT([&] { rewire_within_a_region(broken, true); },
              ThrowsMessage<RunError>(HasSubstr("heap verification failed after pause")));
}

TEST(Semeru, LaysObjectsOutInTheOrderOfTheirVisits) {
  for (const std::string order : {"depth-first", "breadth-first"}) {
    OldHeap heap(order);
    heap.test.run([&](Mutator& m) {
      // A tree whose nodes are numbered level by level, ahead of much garbage in its region.
      const Handle nodes(m, m.allocate_array(heap.test.heap.classes().array_of(Type::kReference), 8));
      for (std::uint32_t number = 7; number >= 1; --number) {
        const Ref made = m.allocate(heap.node);
        m.store(made, heap.id, std::uint64_t{number});
        m.set_ref_element(nodes.get(), number, made);
        if (number > 3) continue;
        m.store_ref(made, heap.a, m.ref_element(nodes.get(), 2 * number));
        m.store_ref(made, heap.b, m.ref_element(nodes.get(), 2 * number + 1));
      }
      Root tree(heap.test.heap);
      tree.set(m, m.ref_element(nodes.get(), 1));
      for (std::uint32_t number = 1; number <= 7; ++number) m.set_ref_element(nodes.get(), number, {});
      Handle filler(m, heap.make_list(m, 3000));
      heap.pause(m);
      filler.set({});
      heap.pause(m, 5);
      ASSERT_GT(heap.test.figure("remote_compacted_regions"), 0);

      std::map<Address, std::uint64_t> by_address;
      for (std::vector<Ref> open{tree.get(m)}; !open.empty();) {
        const Ref at = open.back();
        open.pop_back();
        if (!at) continue;
        by_address[m.address_of(at)] = m.load<std::uint64_t>(at, heap.id);
        open.insert(open.end(), {m.load_ref(at, heap.a), m.load_ref(at, heap.b)});
      }
      std::string layout;
      for (const auto& [address, number] : by_address) layout += std::to_string(number);
      EXPECT_EQ(layout, order == "depth-first" ? "1245367" : "1234567");
    });
  }
}

TEST(Semeru, ReclaimsAChainAcrossRegionsWithoutAFullCollection) {
  OldHeap heap("depth-first", "10%");
  heap.test.run([&](Mutator& m) {
    Handle list(m, heap.make_list(m, 40000));
    heap.pause(m, 2);
    EXPECT_GE(heap.test.heap.used_bytes(), 40000 * 32);
    list.set({});
    heap.pause(m, 30);
  });
  EXPECT_EQ(heap.test.heap.used_bytes(), 0);
  EXPECT_EQ(heap.test.count(PauseKind::kFull), 0);
}

TEST(Semeru, ReclaimsCyclesAcrossRegionsInTheEnd) {
  OldHeap heap;
  heap.test.run([&](Mutator& m) {
    // Together the rings are five times the heap.
    for (int ring = 0; ring < 40; ++ring) {
      const Handle list(m, heap.make_list(m, 16000));
      Ref last = list.get();
      while (m.load_ref(last, heap.b)) last = m.load_ref(last, heap.b);
      m.store_ref(last, heap.b, list.get());
      heap.pause(m);
    }
  });
  EXPECT_GE(heap.test.count(PauseKind::kFull), 4);
}

TEST(Semeru, NeitherFetchesNorWritesBackFreedPages) {
  // The cache holds eden once, and eden moves as the array below pushes it about.
  TestHeap test("semeru", {{"size", "8MiB"}}, {}, far_memory("25%"));
  test.run([&](Mutator& m) {
    const Class& bytes = test.heap.classes().array_of(Type::kByte);
    for (int count = 0; count < 40000; ++count) m.allocate_array(bytes, count % 4000 == 0 ? 300000 : 1000);
  });
  EXPECT_GT(test.count(PauseKind::kYoung), 20);
  EXPECT_EQ(test.machine.traffic_of(kFarTier).read + test.machine.traffic_of(kFarTier).written, 0);
}

TEST(Semeru, NeedsMemoryServers) {
  EXPECT_THAT([] { TestHeap("semeru"); }, ThrowsMessage<Infeasible>(HasSubstr("this machine has none")));
}

}  // namespace
}  // namespace farheap
