#include <gtest/gtest.h>

#include "tests/tiers/test_memory.h"

namespace farheap {
namespace {

TestMachine two_tiers(const std::string& dram) {
  return TestMachine().with_tier("dram", {{"capacity", dram}}).with_tier("nvm");
}

TEST(Binding, KeepsRoomThatEarlierTouchesCannotTake) {
  for (const char* sockets : {"1", "2"}) {
    TestMemory test(two_tiers("64KiB").with_cpu({{"sockets", sockets}}), 64 * kPageBytes);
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
  TestMachine description = two_tiers("25%");
  Machine machine(description, description.placement);
  const Reservation memory(machine.server(0), kMiB);
  EXPECT_THROW(machine.server(0).bind(memory.range(), "cxl", "the nursery"), Infeasible);
  machine.server(0).bind({memory.begin(), memory.begin() + 260 * kKiB}, "dram", "the nursery");
  EXPECT_THROW(machine.settle_capacities(), Infeasible);
}

}  // namespace
}  // namespace farheap
