#include "tests/heap/test_heap.h"
#include "tests/support/random_graph.h"
#include "tests/support/refusal.h"

namespace farheap {
namespace {

TestMachine hybrid(const std::string& dram = "50%") {
  return TestMachine().with_tier("dram", {{"capacity", dram}}).with_tier("nvm");
}

/// Tables of boxes, as a cached partition is.
struct Tables : TestHeap {
  explicit Tables(const std::string& collector, const Values& values = {}, const TestMachine& description = hybrid())
      : TestHeap(collector, {{"size", "6MiB"}}, values, description) {}

  Root make(Mutator& m, std::uint32_t length, Tag tag = Tag::kNone, std::optional<Label> label = {}) {
    Root table(heap);
    const Site site{1, heap.hints().takes_tags() ? TaggedSpace{tag, true}.number() : std::uint16_t{0}};
    table.set(m, m.allocate_array(heap.classes().array_of(Type::kReference), length, site));
    for (std::uint32_t index = 0; index < length; ++index) {
      const Ref element = m.allocate(box);
      m.set_ref_element(table.get(m), index, element);
    }
    if (!label) return table;
    heap.hints().tag(*label, tag);
    heap.hints().label(m, table.get(m), *label);
    return table;
  }

  void collect_young(Mutator& m, std::size_t times = 1) {
    for (const std::size_t until = heap.totals.pauses.size() + times; heap.totals.pauses.size() < until;)
      m.allocate(box);
  }

  /// The table's boxes that have left the young generation for this tier.
  std::uint32_t old_on(const std::string& tier, Mutator& m, const Root& table) const {
    const Range young{heap.range().end - kMiB, heap.range().end};
    std::uint32_t boxes = 0;
    for (std::uint32_t index = 0; index < m.length(table.get(m)); ++index) {
      const Address address = m.address_of(m.ref_element(table.get(m), index));
      boxes += !young.contains(address) && heap.server().node_at(address)->tier == tier ? 1 : 0;
    }
    return boxes;
  }

  const Class& box = heap.classes().define("Box", {{"value", Type::kLong}});
};

TEST(Panthera, SpreadsTagsAndTheFastOneWins) {
  Tables test("panthera");
  test.run([&](Mutator& m) {
    const Root cold = test.make(m, 1000, Tag::kSlow);
    const Root hot = test.make(m, 1000, Tag::kFast);
    const Root plain = test.make(m, 1000);
    m.copy_elements(cold.get(m), 0, hot.get(m), 0, 300);
    test.collect_young(m);
    EXPECT_EQ(test.old_on("dram", m, hot), 1000);
    EXPECT_EQ(test.old_on("nvm", m, cold), 700);
    EXPECT_EQ(test.old_on("nvm", m, plain) + test.old_on("dram", m, plain), 0);
    test.collect_young(m, 16);
    EXPECT_EQ(test.old_on("nvm", m, plain), 1000);
  });
}

TEST(Panthera, EachPartCanBeSwitchedOff) {
  // Where a fast table's boxes are after one young collection and after many, and whether its array starts old.
  const auto outcome = [](const std::string& part) {
    Tables test("panthera", {{part, "false"}});
    std::tuple<bool, std::uint32_t, std::uint32_t> found;
    test.run([&](Mutator& m) {
      const Root table = test.make(m, 1000, Tag::kFast);
      std::get<0>(found) = m.address_of(table.get(m)) < test.heap.range().end - kMiB;
      test.collect_young(m);
      std::get<1>(found) = test.old_on("dram", m, table);
      test.collect_young(m, 16);
      std::get<2>(found) = test.old_on("dram", m, table);
    });
    return found;
  };
  EXPECT_EQ(outcome("static_tags"), std::tuple(false, 0, 0));
  EXPECT_EQ(outcome("pretenuring"), std::tuple(false, 1000, 1000));
  EXPECT_EQ(outcome("tag_spreading"), std::tuple(true, 0, 0));
  EXPECT_EQ(outcome("eager_promotion"), std::tuple(true, 0, 1000));
}

TEST(Panthera, PaddingSparesTheRescansOfArraysThatShareACard) {
  const auto nvm_reads = [](const char* padding) {
    Tables test("panthera", {{"card_padding", padding}});
    test.run([&](Mutator& m) {
      const Root first = test.make(m, 10001, Tag::kSlow);
      const Root second = test.make(m, 10001, Tag::kSlow);
      test.collect_young(m, 20);
    });
    return test.machine.traffic_of("nvm").read;
  };
  EXPECT_GT(nvm_reads("false"), nvm_reads("true") + 15 * 2 * 10001 * 4);
}

TEST(Panthera, EitherOldSpaceTakesWhatTheOtherCannot) {
  for (const Tag tag : {Tag::kFast, Tag::kSlow}) {
    Tables test("panthera");
    test.run([&](Mutator& m) {
      constexpr std::uint32_t kBoxes = 160000;  // 4.3 of the old generation's 5 MiB.
      const Root table = test.make(m, kBoxes, tag, 0);
      m.collect();
      EXPECT_GT(test.old_on("dram", m, table), 0);
      EXPECT_EQ(test.old_on("dram", m, table) + test.old_on("nvm", m, table), kBoxes);
    });
  }
}

TEST(Panthera, SwapsTablesWhenTheirUsesChange) {
  for (const bool migrates : {true, false}) {
    Tables test("panthera", {{"migration", migrates ? "true" : "false"}});
    test.run([&](Mutator& m) {
      constexpr std::uint32_t kBoxes = 45000;  // DRAM has room for one such table, but not for two.
      const Root first = test.make(m, kBoxes, Tag::kFast, 0);
      const Root second = test.make(m, kBoxes, Tag::kSlow, 1);
      m.collect();
      m.collect();
      EXPECT_EQ(test.old_on("dram", m, first), kBoxes) << "collections without uses must change nothing";
      for (int use = 0; use < 3; ++use) test.heap.hints().note_use(m, 1);
      m.collect();
      EXPECT_EQ(test.old_on("nvm", m, first), migrates ? kBoxes : 0);
      EXPECT_EQ(test.old_on("dram", m, second), migrates ? kBoxes : 0);
      EXPECT_EQ(test.heap.hints().history_of(1).moved_bytes, migrates ? kBoxes * 28 + 16 : 0);
    });
  }
}

TEST(Kingsguard, KeepsOnlyWrittenObjectsInDram) {
  for (const std::string collector : {"kingsguard-n", "kingsguard-w"}) {
    Tables test(collector);
    test.run([&](Mutator& m) {
      const Root table = test.make(m, 1000);
      const auto write = [&](std::uint32_t first, std::uint32_t end) {
        for (; first < end; ++first) m.store(m.ref_element(table.get(m), first), test.box.offset_of("value"), 1L);
      };
      const std::uint32_t kept = collector == "kingsguard-w" ? 1 : 0;
      test.collect_young(m);
      write(0, 100);
      const Root crowd = test.make(m, 40000);  // It fills the observer space.
      EXPECT_EQ(test.old_on("dram", m, table), 100 * kept);
      EXPECT_EQ(test.old_on("nvm", m, table), 1000 - 100 * kept);
      write(500, 700);
      m.collect();
      EXPECT_EQ(test.old_on("dram", m, table), 300 * kept);
    });
  }
}

TEST(TeraHeap, NeverReadsItsSecondHeapAndFreesItByRegion) {
  Tables test("teraheap");
  test.run([&](Mutator& m) {
    Root table = test.make(m, 30000, Tag::kNone, 0);
    const Root other = test.make(m, 10, Tag::kNone, 1);
    m.collect();
    EXPECT_EQ(test.old_on("nvm", m, table), 30000);
    EXPECT_LT(test.heap.used_bytes(), 1000);
    m.yield();
    const Bytes read = test.machine.traffic_of("nvm").read;
    test.collect_young(m, 3);
    m.collect();
    EXPECT_EQ(test.machine.traffic_of("nvm").read, read);

    const ExtraSpace& second = *test.heap.extra_spaces().at(0);
    const std::size_t regions = second.used().size();
    m.set_ref_element(other.get(m), 0, table.get(m));
    table.clear();
    m.collect();
    EXPECT_EQ(second.used().size(), regions) << "another region still points at the table";
  });
}

TEST(TeraHeap, FreesRegionsThatOnlyACycleThroughTheFirstHeapHolds) {
  Tables test("teraheap");
  test.run([&](Mutator& m) {
    Root table = test.make(m, 100, Tag::kNone, 0);
    m.collect();
    Root holder = test.make(m, 1);
    m.set_ref_element(holder.get(m), 0, table.get(m));
    m.set_ref_element(table.get(m), 0, holder.get(m));
    table.clear();
    holder.clear();
    m.collect();
    EXPECT_TRUE(test.heap.extra_spaces().at(0)->used().empty());
  });
}

TEST(Hybrid, RefusesAYoungGenerationThatDramCannotHold) {
  for (const char* collector : {"panthera", "unmanaged", "kingsguard-n", "kingsguard-w", "teraheap"}) {
    TestHeap test(collector, {{"young", "1MiB"}}, {}, hybrid("1020KiB"));
    EXPECT_NE(refusal_of([&] { test.machine.settle_capacities(); }).find("the young generation"), std::string::npos);
  }
}

TEST(Hybrid, KeepsRandomGraphsUnderRandomHints) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const bool is_panthera = seed % 2 == 0;
    const Values second_heap{{"tier", seed % 4 == 1 ? "disk" : "nvm"}, {"region", "16KiB"}, {"second_heap", "2MiB"}};
    TestHeap test(is_panthera ? "panthera" : "teraheap",
                  {{"size", "6MiB"}, {"stress", "900"}, {"compressed_refs", seed % 3 == 0 ? "false" : "true"}},
                  is_panthera ? Values{{"card_padding", seed % 4 == 0 ? "false" : "true"}} : second_heap,
                  hybrid(std::to_string((is_panthera ? 20 : 30) + seed * seed / 2) + "%"));
    RandomGraph graph(test.heap, seed);
    Random random(seed);
    Hints& hints = test.heap.hints();
    const auto any_label = [&] { return static_cast<Label>(random.below(6)); };
    test.run_actor([&] {
      for (int round = 0; round < 10; ++round) {
        graph.mutate_on_threads(2, 1500);
        test.heap.run_mutator([&](Mutator& m) {
          hints.tag(any_label(), static_cast<Tag>(random.below(3)));
          test.heap.for_each_program_root([&](Address root) {
            if (random.below(3) == 0) hints.label(m, m.ref_to(root), any_label());
          });
          for (int use = 0; use < 5; ++use) hints.note_use(m, any_label());
          hints.release(m, any_label());
          for (int array = 0; array < 4; ++array) {
            const Site site{1, TaggedSpace{static_cast<Tag>(random.below(3)), true}.number()};
            m.allocate_array(test.heap.classes().array_of(Type::kReference), random.below(3000), site);
          }
          graph.check(m, false);
        });
      }
    });
    Bytes moved = 0;
    for (Label label = 0; label < 6; ++label) moved += hints.history_of(label).moved_bytes;
    EXPECT_GT(moved, 0);
    for (const Node& node : test.heap.server().nodes()) EXPECT_LE(node.peak_pages, node.capacity_pages);
  }
}

}  // namespace
}  // namespace farheap
