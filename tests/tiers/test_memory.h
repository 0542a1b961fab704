#pragma once

#include <optional>

#include "tests/support/test_machine.h"
#include "tiers/pricing.h"
#include "tiers/thread_context.h"

namespace farheap {

/// A started machine with one range of memory, and one thread on its first socket.
struct TestMemory {
  TestMemory(TestMachine description, Bytes bytes)
      : machine(description, description.placement),
        memory(machine.server(0), bytes),
        thread(started(machine), machine.server(0).socket(0), kMutator) {}

  static Machine& started(Machine& machine) {
    machine.keeps_far_view = true;
    machine.settle_capacities();
    machine.start();
    return machine;
  }

  Address page(std::uint64_t number) const { return memory.begin() + number * kPageBytes; }

  /// The price of what the thread has done since the last call.
  Bill settle() {
    Bill bill;
    price(thread, bill);
    thread.start_quantum();
    machine.now += bill.duration;
    return bill;
  }

  Machine machine;
  Reservation memory;
  ThreadContext thread;
};

}  // namespace farheap
