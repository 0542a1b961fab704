#include <gmock/gmock.h>

#include <bit>
#include <map>
#include <set>
#include <sstream>

#include "base/files.h"
#include "heap/verifier.h"
#include "tests/support/refusal.h"
#include "tests/support/scratch.h"
#include "tests/workloads/dataflow_support.h"
#include "workloads/dataflow/engine/driver.h"
#include "workloads/dataflow/records/unsafe_row.h"

namespace farheap::dataflow {
namespace {

using Long = std::int64_t;
using testing::HasSubstr;

template <JobWriter* kWrite>
void expect_everywhere(const Rows& expected) {
  for (const Conditions& conditions : hard_conditions()) {
    EXPECT_TRUE(run_job(job_choice<kWrite>("test", "", {}), {}, conditions).rows() == expected) << describe(conditions);
  }
}

std::string name_of(std::uint64_t number) {
  return "a long shared start " + std::string(1, static_cast<char>('a' + number));
}

void write_distinct_sort(ProgramBuilder& job, const Settings& /*settings*/, std::uint64_t /*seed*/) {
  job.generate(5000,
               "name = 'a long shared start ' + word(uniform(hash(i), 26)), size = uniform(draw(1, i), 90) / 4 - 9")
      .distinct()
      .sort_by_key(true)
      .as("sorted");
  job.collect("sorted", 1500);
}

TEST(DataflowOperators, DistinctAndSortMatchASet) {
  std::map<std::string, std::set<double>, std::greater<>> sorted;
  for (int i = 0; i < 5000; ++i)
    sorted[name_of(uniform(mix(i), 26))].insert(static_cast<double>(uniform(draw(1, i), 90)) / 4 - 9);
  Rows expected;
  for (const auto& [name, sizes] : sorted) {
    for (const double size : sizes) expected.push_back({name, size});
  }
  ASSERT_GT(expected.size(), 1500U);
  expected.resize(1500);
  expect_everywhere<write_distinct_sort>(expected);
}

void write_real_sort(ProgramBuilder& job, const Settings& /*settings*/, std::uint64_t /*seed*/) {
  job.generate(4000, "x = hash(i + 1) / 7").sort_by_key().as("sorted");
  job.collect("sorted");
}

TEST(DataflowOperators, SortsRealsOfBothSigns) {
  Rows expected;
  for (int i = 1; i <= 4000; ++i) expected.push_back({static_cast<double>(static_cast<Long>(mix(i))) / 7});
  std::ranges::sort(expected);
  expect_everywhere<write_real_sort>(expected);
}

/// Lists of strings and of vectors go through a cache, a shuffle and a join; a reduce's rows grow and shrink.
void write_wide_records(ProgramBuilder& job, const Settings& settings, std::uint64_t /*seed*/) {
  job.generate(1800, "key = i % 300, text = sentence(i, i % 7, 1)").group_by_key("texts").as("texts");
  job.persist("texts", chosen_level(settings));
  job.generate(900, "key = i % 450, values = zeros(i % 4)").group_by_key("vectors").map("key, vectors").as("vectors");
  job.generate(280, "key = i").as("wanted");
  job.from("texts")
      .join("vectors")
      .join("wanted")
      .flat_map("values in vectors", "key, texts, length = size(values)")
      .flat_map("text in texts", "key, least = text, most = text, length")
      .reduce_by_key("min, max, sum")
      .as("result");
  job.collect("result");
}

TEST(DataflowOperators, CarryListsAndStrings) {
  Rows expected;
  for (Long key = 0; key < 280; ++key) {
    std::set<std::string> texts;
    for (Long i = key; i < 1800; i += 300)
      texts.insert(std::string("a a a a a a").substr(0, std::max<Long>(0, i % 7 * 2 - 1)));
    expected.push_back({key, *texts.begin(), *texts.rbegin(), 6 * (key % 4 + (key + 450) % 4)});
  }
  expect_everywhere<write_wide_records>(expected);
}

/// One executor, driven without a workload around it.
struct Engine {
  explicit Engine(Program job, Bytes managed = 4 * kMiB) : program(std::move(job)) {
    cluster.executors.emplace_back(test.heap, ExecutorSettings{1, {managed, 0}, 0.5}, make_unified_memory_manager(),
                                   make_lru_eviction());
  }
  Answer run() {
    Answer answer;
    test.run_actor([&] { answer = driver.run(); });
    return answer;
  }
  int cached_partitions(int rdd) const {
    int count = 0;
    for (int partition = 0; partition < 4; ++partition)
      count += cluster.executors[0].blocks.has(driver.rdds()[rdd], partition) ? 1 : 0;
    return count;
  }

  TestHeap test{"serial", {{"size", "16MiB"}}};
  Program program;
  Cluster cluster{make_object_rows(make_kryo_serializer()), 4};
  Environment environment{test.machine, test.scheduler, {&test.heap}, 1};
  Driver driver{program, cluster, environment, 2};
};

/// Its id is the number of RDDs before it, and each of its partitions takes 76 KB.
void cache(ProgramBuilder& job, const std::string& name) {
  job.generate(4000, "key = i, value = i").as(name);
  job.persist(name, storage_level("MEMORY_ONLY"));
  job.count(name);
}

TEST(DataflowMemory, CachedBytesAreWhatTheHeapHolds) {
  ProgramBuilder job;
  job.generate(3000, "key = i % 70, text = word(i * i)")
      .group_by_key("texts")
      .map_values("texts, v = noise(key, key)")
      .as("a");
  job.persist("a", storage_level("MEMORY_ONLY"));
  job.digest("a");
  Engine engine(job.finish());
  engine.run();
  EXPECT_EQ(engine.cluster.totals.cached.peak, take_census(engine.test.heap).bytes);
}

TEST(DataflowMemory, EvictsTheLeastRecentlyUsedAndUnpersists) {
  ProgramBuilder job;
  for (const char* name : {"a", "b", "c"}) cache(job, name);
  job.count("a");
  cache(job, "d");
  job.unpersist("c");
  job.digest("d");
  Engine engine(job.finish(), 940 * kKiB);
  engine.run();
  EXPECT_EQ(engine.cached_partitions(0), 4);
  EXPECT_EQ(engine.cached_partitions(1), 0);
  EXPECT_EQ(engine.cached_partitions(3), 4);
  EXPECT_EQ(engine.cluster.totals.evicted_blocks, 4U);
  EXPECT_EQ(take_census(engine.test.heap).bytes, 8 * (16 + 1000 * (4 + 3 * 24)));
}

TEST(DataflowMemory, TasksTakeBackOnlyWhatTheCacheHasBorrowed) {
  ProgramBuilder job;
  for (const char* name : {"a", "b", "c"}) cache(job, name);
  job.generate(60000, "key = i, value = i").group_by_key("values").as("large");
  job.digest("large");
  Engine engine(job.finish(), 1000 * kKiB);
  engine.run();
  const MemoryPool& pool = engine.cluster.executors[0].pools[kOnHeap];
  EXPECT_GT(engine.cluster.totals.evicted_blocks, 0U);
  EXPECT_GT(engine.cluster.totals.spilled_bytes, 0U);
  EXPECT_GT(pool.used[kStorage] + 76016, pool.protected_storage);
  EXPECT_EQ(pool.used[kExecution], 0U);
}

TEST(DataflowMemory, PagesAreUsedAgainUntilACollectionTakesThem) {
  TestHeap test("serial");
  const JvmClasses jvm(test.heap.classes());
  PagePool pool(test.heap, 64 * kKiB, 16 * kKiB);
  test.run([&](Mutator& m) {
    Objects objects(m, jvm);
    const auto first_word = [&] {
      const auto page = pool.allocate(objects, kOnHeap, 16 * kKiB);
      const Word found = page->load(m, 0);
      page->store(m, 0, 42);
      return found;
    };
    EXPECT_EQ(first_word(), 0U);
    EXPECT_EQ(first_word(), 42U);
    m.collect();
    EXPECT_EQ(first_word(), 0U);

    std::array<std::unique_ptr<Page>, 4> pages;
    for (auto& page : pages) page = pool.allocate(objects, kOffHeap, 16 * kKiB);
    for (const int freed : {1, 3, 0, 2}) pages.at(freed).reset();
    const auto whole = pool.allocate(objects, kOffHeap, 64 * kKiB);
    EXPECT_FALSE(whole->array(m));
  });
}

Cell value_of(const std::string& expression) {
  ProgramBuilder job;
  job.generate(1, "x = " + expression).as("a");
  job.collect("a");
  return Engine(job.finish()).run().table.rows.at(0).at(0);
}

TEST(DataflowExpressions, FollowTheUsualRules) {
  const std::vector<std::pair<std::string, Cell>> cases{
      {"1 + 2 * 3 - -4", Long{11}},
      {"7 / 2", 3.5},
      {"div(-7, 2) * 10 + -7 % 2", Long{-31}},
      {"1 << 2 + 1", Long{8}},
      {"-1 >> 60", Long{15}},
      {"not 1 > 2 and 2.5 >= 2", Long{1}},
      {"1 or div(1, 0)", Long{1}},
      {"if(i, 1, 2.5)", 2.5},
      {"1e2 + long(2.9)", 102.0},
      {"max('a', lower(\"B\")) + word(27)", "bab"},
      {"sum(range(5)) + size(words(' a  b'))", Long{12}},
      {"(noise(1, 3) * 2 - noise(1, 3))[2] == noise(1, 3)[2]", Long{1}},
      {"words('b c a')", "a b c"}};
  for (const auto& [expression, value] : cases) EXPECT_EQ(value_of(expression), value) << expression;
  for (const char* failing :
       {"1 % i", "zeros(2) + zeros(3)", "zeros(2)[2]", "long(1 / i)", "uniform(1, 0)", "range(-1)"}) {
    EXPECT_THROW(value_of(failing), RunError) << failing;
  }
  EXPECT_THAT(refusal_of([] { value_of("sqr(2)"); }), HasSubstr("did you mean 'sqrt'"));
  EXPECT_THAT(refusal_of([] { value_of("'a' * 2"); }), HasSubstr("'*' does not take (string, long)"));
  EXPECT_THAT(refusal_of([] { value_of(std::string(300, '(')); }), HasSubstr("nested"));
}

TEST(DataflowExpressions, RandomTextIsParsedOrRefused) {
  const std::vector<std::string> tokens{"i", "1", "2.5", "'a'", "'",     "(",     ")",   "[",     "]",      ",",
                                        "+", "-", "<",   "=",   " not ", " and ", "if(", "size(", "zeros(", "\xff"};
  Random random(1);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = "x = ";
    for (std::uint64_t left = 1 + random.below(6); left > 0; --left) text += tokens[random.below(tokens.size())];
    const std::string refusal = refusal_of([&] { ProgramBuilder().generate(1, text); });
    accepted += refusal == "accepted" ? 1 : 0;
    EXPECT_TRUE(refusal == "accepted" || refusal.starts_with("in '") || refusal.starts_with("two fields")) << refusal;
  }
  EXPECT_GT(accepted, 100);
}

TEST(DataflowReduction, ASumOutsideItsBoundFails) {
  ProgramBuilder job;
  job.generate(100, "x = 1.5").reduce("sum", 100).as("total");
  job.collect("total");
  EXPECT_THROW(Engine(job.finish()).run(), RunError);
}

std::string hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

TEST(DataflowRows, EqualSparksByteForByte) {
  TestHeap test("serial");
  const JvmClasses jvm(test.heap.classes());
  int packed_records = 0;
  test.run([&](Mutator& m) {
    Objects objects(m, jvm);
    for (const CsvRow& real : parse_csv(read_file(FARHEAP_SOURCE_DIR "/tests/data/unsafe_row.csv", kMiB))) {
      Chunk bytes;
      UnsafeWriter writer(bytes, std::stoul(real.at("field_count")));
      Schema schema;
      Data data;
      std::istringstream fields(real.at("fields"));
      std::size_t index = 0;
      for (std::string field; std::getline(fields, field, '|'); ++index) {
        const std::string value = field.substr(field.find(':') + 1);
        if (field == "null") writer.set_null(index);
        if (field.starts_with("int")) writer.set_int(index, std::stoi(value));
        if (field.starts_with("long"))
          writer.set_word(index, std::get<Long>(data.emplace_back(Long{std::stoll(value)})));
        if (field.starts_with("double"))
          writer.set_word(index, std::bit_cast<Word>(std::get<double>(data.emplace_back(std::stod(value)))));
        if (field.starts_with("string")) writer.set_bytes(index, std::get<std::string>(data.emplace_back(value)));
      }
      EXPECT_EQ(hex(bytes), real.at("hex")) << real.at("name");
      // Jobs have neither ints nor nulls. The other rows also go the whole way, from a record and back.
      if (data.size() != index) continue;
      for (const Datum& datum : data) schema.push_back({"", {static_cast<Element>(datum.index())}});
      Record record(test.heap, schema);
      for (std::size_t field = 0; field < index; ++field) objects.store(data[field], record.slots[field]);
      Chunk scratch;
      EXPECT_EQ(hex(pack(objects, record, scratch)), real.at("hex"));
      Record again(test.heap, schema);
      unpack(objects, bytes, index, again);
      Data read;
      objects.load(again, read);
      EXPECT_EQ(read, data);
      ++packed_records;
    }
  });
  EXPECT_EQ(packed_records, 4);
}

}  // namespace
}  // namespace farheap::dataflow
