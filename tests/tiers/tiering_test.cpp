#include <gtest/gtest.h>

#include <map>

#include "base/random.h"
#include "tests/tiers/test_memory.h"
#include "tiers/page_cache.h"

namespace farheap {
namespace {

TestMachine dram_and_nvm(const std::string& dram) {
  return TestMachine().with_tier("dram", {{"capacity", dram}}).with_tier("nvm");
}

TEST(Binding, KeepsRoomThatEarlierTouchesCannotTake) {
  for (const char* sockets : {"1", "2"}) {
    TestMemory test(dram_and_nvm("64KiB").with_cpu({{"sockets", sockets}}), 64 * kPageBytes);
    Server& server = test.machine.server(0);
    server.bind({test.page(0), test.page(2)}, "nvm", "the head");
    server.bind({test.page(52), test.page(64)}, "DRAM", "the tail");
    EXPECT_EQ(server.free_bytes("dram"), 4 * kPageBytes);
    for (int round = 0; round < 2; ++round) {
      for (int page = 0; page < 64; ++page) {
        test.thread.store(test.page(page), page);
        EXPECT_EQ(server.node_at(test.page(page))->tier, (page >= 2 && page < 6) || page >= 52 ? "dram" : "nvm");
      }
      server.discard(test.memory.range());
    }
    for (const Node& node : server.nodes()) EXPECT_LE(node.peak_pages, node.capacity_pages);
  }
}

TEST(Binding, IsRefusedBeforeTheRunIfItDoesNotFit) {
  TestMachine description = dram_and_nvm("25%");
  Machine machine(description, description.placement);
  const Reservation memory(machine.server(0), kMiB);
  EXPECT_THROW(machine.server(0).bind(memory.range(), "cxl", "the nursery"), Infeasible);
  machine.server(0).bind({memory.begin(), memory.begin() + 260 * kKiB}, "dram", "the nursery");
  EXPECT_THROW(machine.settle_capacities(), Infeasible);
}

std::uint64_t misses(const NodeCounts& counts) {
  return counts.misses[kDependent] + counts.misses[kIndependent] + counts.misses[kStreamed];
}

TEST(MemoryMode, AgreesWithAPlainDirectMappedCache) {
  constexpr std::uint64_t kPages = 256;
  constexpr std::uint64_t kCachedLines = 48 * kLinesPerPage;
  TestMemory test(dram_and_nvm("192KiB").with_placement("memory-mode"), kPages * kPageBytes);
  std::map<std::uint64_t, std::pair<std::uint64_t, bool>> plain;  // By place: the line, and whether it is dirty.
  std::uint64_t accesses = 0;
  std::uint64_t fetches = 0;
  std::uint64_t evictions = 0;
  const auto access = [&](std::uint64_t line, bool write) {
    const Address address = test.page(0) + line * kLineBytes;
    if (write) {
      test.thread.write_around_caches(address, kLineBytes);
    } else {
      test.thread.load<int>(address);
      test.machine.server(0).drop_from_caches(page_of(address));
      ++accesses;
    }
    auto& [held, dirty] = plain.try_emplace(line % kCachedLines, ~line, false).first->second;
    fetches += held != line ? 1 : 0;
    evictions += held != line && dirty ? 1 : 0;
    dirty = write || (held == line && dirty);
    held = line;
  };
  for (std::uint64_t page = 0; page < kPages; ++page) access(page * kLinesPerPage, false);
  Random random(1);
  for (int step = 0; step < 50000; ++step) access(random.below(kPages * kLinesPerPage), random.below(3) == 0);
  const std::vector<NodeCounts>& nodes = test.thread.ledger.nodes;
  EXPECT_EQ(misses(nodes[0]), accesses);
  EXPECT_EQ(nodes[0].write_backs, fetches);
  EXPECT_EQ(misses(nodes[1]) + nodes[1].unawaited_reads, fetches);
  EXPECT_EQ(nodes[1].write_backs, evictions);
}

TEST(Tpp, SwapsInTheHotPagesAndLeavesBoundOnes) {
  TestMemory test(dram_and_nvm("1MiB").with_placement("tpp", {{"scan_period", "1ms"}}), 1024 * kPageBytes);
  Server& server = test.machine.server(0);
  server.bind({test.page(0), test.page(8)}, "dram", "cold pages");
  server.bind({test.page(1016), test.page(1024)}, "nvm", "hot pages");
  ThreadContext kernel(test.machine, server.socket(0), kOs);
  const auto pages_in_dram = [&](int first, int end) {
    int pages = 0;
    for (int page = first; page < end; ++page) pages += server.node_at(test.page(page))->tier == "dram" ? 1 : 0;
    return pages;
  };
  test.thread.zero(test.page(0), 1024 * kPageBytes);
  std::uint64_t copied = 0;
  for (int round = 0; round < 200; ++round) {
    test.machine.now += 1e-3;
    server.placement().work_in_background(kernel);
    copied += kernel.ledger.nodes[0].pages_written;
    kernel.start_quantum();
    test.thread.read(test.page(896), 128 * kPageBytes);
    if (round > 0) continue;
    EXPECT_EQ(pages_in_dram(896, 1024), 0) << "one fault must not promote";
  }
  EXPECT_EQ(pages_in_dram(896, 1016), 120);
  EXPECT_EQ(pages_in_dram(1016, 1024), 0);
  EXPECT_EQ(pages_in_dram(0, 8), 8);
  EXPECT_EQ(copied, 120);
  EXPECT_EQ(test.thread.ledger[Op::kMigratePage], 120);
  EXPECT_LE(server.nodes()[0].peak_pages, 256);
}

TEST(PageCache, HoldsNoMoreThanItsSizeAndReadsOnlyWhatWasWritten) {
  TestMemory test(TestMachine().with_tier("dram"), 2048 * kPageBytes);
  Server& server = test.machine.server(0);
  PageCache& cache = server.map_disk_file(test.memory.range(), 512 * kPageBytes, "a file");
  const DiskCounts& disk = test.thread.ledger.disk;
  test.thread.zero(test.page(0), 2048 * kPageBytes);
  cache.write_back(test.thread);
  EXPECT_EQ(disk.bytes_written, 2048 * kPageBytes);
  EXPECT_EQ(disk.bytes_read, 0);
  cache.discard({test.page(1024), test.page(2048)});
  test.thread.read(test.page(0), 2048 * kPageBytes);
  EXPECT_EQ(disk.bytes_read, 1024 * kPageBytes);
  EXPECT_EQ(disk.faults, 1024 / 32);
  EXPECT_EQ(disk.bytes_written, 2048 * kPageBytes);
  EXPECT_EQ(server.nodes()[0].peak_pages, 512);
}

}  // namespace
}  // namespace farheap
