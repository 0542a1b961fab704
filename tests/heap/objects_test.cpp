#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>
#include <fstream>
#include <map>

#include "tests/heap/test_heap.h"

namespace farheap {
namespace {

using enum Type;

std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> parts;
  return boost::split(parts, text, boost::is_any_of(separators));
}

/// The classes of layout.csv, with their fields in the order of their Java and Scala sources.
std::map<std::string, const Class*> define_measured_classes(Classes& classes) {
  std::map<std::string, const Class*> all;
  const auto define = [&](const std::string& name, std::vector<Field> fields, const Class* parent = nullptr) {
    return all[name] = &classes.define(name, std::move(fields), parent);
  };
  define("java.lang.Object", {});
  define("java.lang.Integer", {{"value", kInt}});
  define("java.lang.Long", {{"value", kLong}});
  define("java.lang.Double", {{"value", kDouble}});
  define("java.lang.String", {{"value", kReference}, {"coder", kByte}, {"hash", kInt}, {"hashIsZero", kBoolean}});
  define("java.util.ArrayList", {{"elementData", kReference}, {"size", kInt}}, define("List", {{"modCount", kInt}}));
  define("java.util.HashMap",
         {{"table", kReference},
          {"entrySet", kReference},
          {"size", kInt},
          {"modCount", kInt},
          {"threshold", kInt},
          {"loadFactor", kFloat}},
         define("Map", {{"keySet", kReference}, {"values", kReference}}));
  define("java.util.HashMap$Node", {{"hash", kInt}, {"key", kReference}, {"value", kReference}, {"next", kReference}});
  const Class* tuple = define("scala.Tuple2", {{"_1", kReference}, {"_2", kReference}});
  define("scala.Tuple2$mcJJ$sp", {{"_1$mcJ$sp", kLong}, {"_2$mcJ$sp", kLong}}, tuple);
  define("scala.Tuple2$mcJD$sp", {{"_1$mcJ$sp", kLong}, {"_2$mcD$sp", kDouble}}, tuple);
  define("scala.collection.convert.Wrappers$IterableWrapper", {{"underlying", kReference}, {"$outer", kReference}});
  define("org.apache.spark.util.collection.CompactBuffer",
         {{"evidence$1", kReference},
          {"element0", kReference},
          {"element1", kReference},
          {"org$apache$spark$util$collection$CompactBuffer$$curSize", kInt},
          {"otherElements", kReference}});
  define("GcBench$Node", {{"left", kReference}, {"right", kReference}, {"i", kInt}, {"j", kInt}});
  define("LruChurn$Entry", {{"key", kLong}, {"payload", kReference}});
  for (const Type element : {kBoolean, kByte, kChar, kShort, kInt, kFloat, kLong, kDouble, kReference}) {
    all[classes.array_of(element).name] = &classes.array_of(element);
  }
  return all;
}

TEST(Layout, EqualsHotSpotsInAllThreeModes) {
  for (int mode = 0; mode < 3; ++mode) {
    Classes classes(Layout{mode == 0, mode < 2});
    const std::map<std::string, const Class*> named = define_measured_classes(classes);
    std::ifstream file(FARHEAP_SOURCE_DIR "/tests/data/layout.csv");
    std::string line;
    std::getline(file, line);
    int rows = 0;
    for (; std::getline(file, line); ++rows) {
      SCOPED_TRACE(line);
      const std::vector<std::string> cells = split(boost::trim_copy(line), ",");
      const auto length = static_cast<std::uint32_t>(cells[1].empty() ? 0 : std::stoul(cells[1]));
      const Bytes expected = std::stoul(cells[2 + mode]);
      if (cells[0].starts_with("String+")) {
        const std::uint32_t data = cells[0].ends_with("(UTF-16)") ? 2 * length : length;
        EXPECT_EQ(named.at("java.lang.String")->bytes() + classes.array_of(kByte).bytes(data), expected);
        continue;
      }
      const Class& type = *named.at(cells[0]);
      EXPECT_EQ(type.bytes(length), expected);
      const std::vector<std::string> offsets = split(cells[5 + mode], " @");
      for (std::size_t at = 0; at + 1 < offsets.size(); at += 2) {
        EXPECT_EQ(type.is_array() ? type.base_bytes : type.offset_of(offsets[at]), std::stoul(offsets[at + 1]));
      }
    }
    EXPECT_EQ(rows, 107);
  }
}

TEST(MarkWord, KeepsItsFieldsApart) {
  const MarkWord full =
      MarkWord{}.with_context(~0U).with_hash(MarkWord::kMaxHash).with_collector_bits(15).with_age(MarkWord::kMaxAge);
  EXPECT_FALSE(full.is_forwarded() || full.is_gap() || full.is_marked());
  const MarkWord mark = full.with_hash(5).with_age(2);
  EXPECT_EQ(std::tuple(mark.context(), mark.hash(), mark.collector_bits(), mark.age()), std::tuple(~0U, 5, 15, 2));
}

TEST(Barriers, HearOfEachAccessBesideTheCardTable) {
  struct Recorder : Barrier {
    void before_reference_store(Mutator& /*m*/, Address /*object*/, Address /*slot*/) override { events += '<'; }
    void after_reference_store(Mutator& /*m*/, Address /*object*/, Address /*slot*/, Address /*value*/) override {
      events += '>';
    }
    void after_primitive_store(Mutator& /*m*/, Address /*object*/, Range stored) override {
      events += std::to_string(stored.size());
    }
    Address on_load(Mutator& /*m*/, Address /*slot*/, Address value) override {
      events += 'L';
      return value;
    }
    std::string events;
  } all, far_stores;
  TestHeap test("serial");
  test.heap.barriers().subscribe(all, ~0U);
  test.heap.barriers().subscribe(far_stores, Barrier::kAfterReferenceStore, 20);
  test.run([&](Mutator& m) {
    const Handle references(m, m.allocate_array(test.heap.classes().array_of(kReference), 2));
    m.collect();
    const Ref numbers = m.allocate_array(test.heap.classes().array_of(kShort), 4);
    m.set_element<std::int16_t>(numbers, 0, 1);
    m.copy_elements(numbers, 0, numbers, 1, 3);
    m.set_ref_element(references.get(), 0, numbers);
    m.copy_elements(references.get(), 0, references.get(), 1, 1);
    m.set_ref_element(references.get(), 0, references.get());
    m.collect();
  });
  EXPECT_EQ(all.events, "26<>L<><>");
  EXPECT_EQ(far_stores.events, ">>");
}

#ifdef FARHEAP_CHECK_REFS
TEST(RefDeathTest, ADebugBuildTrapsAStaleRawReference) {
  const auto use_after_allocating = [] {
    TestHeap test("serial");
    test.run([&](Mutator& m) {
      const Ref first = m.allocate_array(test.heap.classes().array_of(kInt), 1);
      m.allocate_array(test.heap.classes().array_of(kInt), 1);
      m.length(first);
    });
  };
  EXPECT_DEATH(use_after_allocating(), "kept across a yield point");
}
#endif

}  // namespace
}  // namespace farheap
