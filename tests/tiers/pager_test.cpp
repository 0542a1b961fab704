#include "tiers/pager.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "tests/tiers/test_memory.h"
#include "tiers/far_context.h"

namespace farheap {
namespace {

/// 1,024 pages behind a local cache of 64.
class Paging : public testing::Test {
 protected:
  void write_all_pages() {
    for (std::uint64_t page = 0; page < 1024; ++page) thread.store(test.page(page), page);
  }
  void evict_everything() {
    for (std::uint64_t page = 800; page < 1024; ++page) thread.load<int>(test.page(page));
    test.settle();
  }
  const FarCounts& counts() const { return thread.ledger.memory_servers[0]; }

  TestMemory test{TestMachine().with_tier("dram", {{"capacity", "256KiB"}}).with_memory_servers({{"count", "1"}}),
                  4 * kMiB};
  ThreadContext& thread = test.thread;
  Pager& pager = *test.machine.server(0).pager();
  FarContext server{test.machine, test.machine.memory_server(0), kCollector, pager};
};

TEST_F(Paging, FetchesNothingNewAndWritesBackOnlyDirtyPages) {
  write_all_pages();
  EXPECT_EQ(counts().pages_in, 0);
  EXPECT_EQ(counts().pages_out, 1024 - 64);
  EXPECT_EQ(pager.cached_pages(), 64);
  evict_everything();
  for (std::uint64_t page = 0; page < 700; page += 7) EXPECT_EQ(thread.load<std::uint64_t>(test.page(page)), page);
  EXPECT_EQ(counts().pages_out, 0);
}

TEST_F(Paging, ReadsAheadOnlyForSequentialFaults) {
  write_all_pages();
  evict_everything();
  for (std::uint64_t page = 0; page < 800; ++page) thread.load<int>(test.page(page));
  EXPECT_NEAR(counts().faults, 800 / 8.0, 4);
  evict_everything();
  for (std::uint64_t step = 0; step < 200; ++step) thread.load<int>(test.page(step * 37 % 800));
  EXPECT_NEAR(counts().faults, 200, 4);
  EXPECT_NEAR(counts().pages_in, 200, 12);
}

TEST_F(Paging, KeepsAPageThatOnlyEverHitsTheCoresCache) {
  write_all_pages();
  evict_everything();
  for (std::uint64_t step = 0; step < 600; ++step) {
    thread.load<int>(test.page(0) + 8 * kLineBytes);
    thread.load<int>(test.page(10 + step * 37 % 700));
  }
  EXPECT_NEAR(counts().faults, 600, 6);
}

TEST_F(Paging, ADiscardedPageIsNeitherWrittenNorFetched) {
  write_all_pages();
  test.machine.server(0).discard(test.memory.range());
  test.settle();
  thread.read(test.page(0), 4 * kMiB);
  EXPECT_EQ(counts().pages_in + counts().pages_out, 0);
}

TEST_F(Paging, ASecondThreadWaitsForAPageOnItsWay) {
  write_all_pages();
  evict_everything();
  ThreadContext second(test.machine, test.machine.server(0).socket(0), kMutator);
  thread.load<int>(test.page(100));
  second.load<int>(test.page(100));
  EXPECT_EQ(second.ledger.memory_servers[0].faults, 0);
  EXPECT_NEAR(second.ledger.paging.arrival_wait, 2.2e-6 + 3.4e-6 + 4096 / 12.5e9 + 101.5e-9, 1e-8);
}

TEST_F(Paging, EachSideSeesTheOthersStoresOnlyOnceThePageHasMoved) {
  // The plain model: two copies of each page's first word.
  std::vector<std::uint64_t> local(200);
  std::vector<std::uint64_t> far(200);
  std::vector<bool> cached(200);
  std::vector<bool> dirty(200);
  Random random(1);
  int disagreements = 0;
  for (std::uint64_t step = 1; step < 20'000; ++step) {
    const std::uint64_t page = skewed(random.next(), 200);
    const Address address = test.page(page);
    switch (random.below(6)) {
      case 0:
        thread.store(address, local[page] = step);
        cached[page] = dirty[page] = true;
        break;
      case 1:
        server.store(address, far[page] = step);
        break;
      case 2:
        pager.write_back(thread, page_of(address));
        if (dirty[page]) far[page] = local[page];
        dirty[page] = false;
        break;
      case 3:
        pager.invalidate(page_of(address));
        cached[page] = dirty[page] = false;
        break;
      default:
        ASSERT_EQ(thread.load<std::uint64_t>(address), cached[page] ? local[page] : far[page]) << step;
        ASSERT_EQ(server.load<std::uint64_t>(address), far[page]) << step;
        disagreements += cached[page] && local[page] != far[page] ? 1 : 0;
    }
    for (std::uint64_t other = 0; other < 200; ++other) {
      const bool is_cached = pager.is_cached(page_of(test.page(other)));
      if (is_cached && !cached[other]) local[other] = far[other];
      if (!is_cached && dirty[other]) far[other] = local[other];
      dirty[other] = dirty[other] && is_cached;
      cached[other] = is_cached;
    }
  }
  EXPECT_GT(disagreements, 100);
}

}  // namespace
}  // namespace farheap
