#include <gtest/gtest.h>

#include <cstdlib>

#include "heap/collectors/registry.h"
#include "sim/simgrid_scheduler.h"
#include "tests/support/random_graph.h"
#include "tests/support/test_machine.h"

namespace farheap {
namespace {

/// SimGrid allows one engine in a process.
void in_own_process(const std::function<void()>& test) {
  const auto run_and_exit = [&] {
    test();
    std::_Exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run_and_exit(), testing::ExitedWithCode(0), "");
}

/// A verified heap on one socket, with a random program.
struct Executor {
  Executor(Machine& machine, Scheduler& scheduler, int socket, std::uint64_t seed)
      : settings("heap", heap_parameters(), {{"size", "4MiB"}, {"verify", "true"}, {"socket", std::to_string(socket)}}),
        collector(choose(collector_choices(), "parallel")),
        heap(machine.server(0), scheduler, settings, collector),
        graph(heap, seed) {}

  void run_and_check() {
    heap.start();
    graph.mutate_on_threads(6, 5000);
    heap.run_mutator([this](Mutator& m) {
      m.collect();
      graph.check(m, true);
    });
  }

  Settings settings;
  Settings collector;
  Heap heap;
  RandomGraph graph;
};

TEST(SimGridScheduler, AHeapIsDestroyedAndRebuiltWhileAnotherRuns) {
  in_own_process([] {
    TestMachine description =
        TestMachine().with_tier("dram", {{"read_bandwidth", "2GB/s"}}).with_cpu({{"sockets", "2"}});
    Machine machine(description, description.placement);
    SimGridScheduler scheduler(machine, 1000);
    Executor steady(machine, scheduler, 0, 1);
    auto crashing = std::make_unique<Executor>(machine, scheduler, 1, 2);
    machine.settle_capacities();
    machine.start();
    int kills_in_pauses = 0;
    scheduler.run([&] {
      const ActorId other = scheduler.spawn(0, [&] { steady.run_and_check(); });
      for (std::uint64_t life = 0; life < 12; ++life) {
        crashing->heap.spawn(0, [&] { crashing->run_and_check(); });
        scheduler.sleep(static_cast<double>(life) * 31e-6);
        while (life % 3 == 2 && !crashing->heap.safepoint().stopping()) scheduler.sleep(10e-6);
        scheduler.sleep(life % 3 == 2 ? 90e-6 : 0);
        kills_in_pauses += crashing->heap.safepoint().stopping() ? 1 : 0;
        crashing->heap.kill_threads();
        crashing.reset();
        EXPECT_EQ(machine.server(0).nodes()[1].used_pages, 0);
        crashing = std::make_unique<Executor>(machine, scheduler, 1, 3 + life);
      }
      crashing->run_and_check();
      scheduler.join(other);
    });
    EXPECT_GE(kills_in_pauses, 3);
    EXPECT_GT(steady.heap.totals.pauses.size(), 2);
    EXPECT_GT(machine.server(0).nodes()[1].used_pages, 100);
    EXPECT_EQ(machine.traffic_of("socket_link").read, 0);
    for (const Channel& channel : machine.channels) EXPECT_EQ(channel.load.writers, 0);
  });
}

TEST(SimGridScheduler, MessagesShareALink) {
  in_own_process([] {
    TestMachine description = TestMachine().with_tier("dram").with_cpu({{"servers", "3"}});
    Machine machine(description, description.placement);
    SimGridScheduler scheduler(machine, 1000);
    machine.start();
    const auto send_to_first = [&](int from) {
      ThreadContext thread(machine, machine.server(from).socket(0), kMutator);
      thread.send(from, 0, 12'500'000);
      scheduler.advance(thread);
    };
    scheduler.run([&] {
      send_to_first(1);
      EXPECT_NEAR(scheduler.now(), 1e-3 + 1.7e-6, 1e-9);
      scheduler.spawn(2, [&] { send_to_first(2); });
      send_to_first(1);
      EXPECT_NEAR(scheduler.now(), 3e-3 + 1.7e-6, 2e-6);
    });
  });
}

TEST(SimGridScheduler, ADeadlockIsAnError) {
  in_own_process([] {
    TestMachine description = TestMachine().with_tier("dram");
    Machine machine(description, description.placement);
    SimGridScheduler scheduler(machine, 1000);
    EXPECT_THROW(scheduler.run([&] { scheduler.park(); }), RunError);
  });
}

}  // namespace
}  // namespace farheap
