#pragma once

#include <vector>

#include "tiers/channel.h"
#include "tiers/ledger.h"

namespace farheap {

class Machine;
class ThreadContext;

/// One quantum's use of one channel.
struct Leg {
  int channel = 0;
  Traffic traffic;
  Seconds reading = 0;  ///< How long it would keep the channel busy, were it alone there.
  Seconds writing = 0;
  Seconds streaming = 0;  ///< Prefetches and posted writes, of which only what computation does not hide is a stall.
  Seconds faulting = 0;   ///< On the eviction path: the time that the thread spends in page faults.
  double load = 0;        ///< The channel's load with this quantum under way.
};

/// The price of a ledger. The quantum ends when `duration` has passed and each leg and transfer has been served.
struct Bill {
  Seconds duration = 0;
  Seconds compute = 0;
  Seconds cache_stall = 0;
  std::vector<Leg> legs;
  std::vector<Transfer> transfers;
};

/// Prices the thread's ledger under the load that other threads put on the machine now. It changes nothing else.
void price(const ThreadContext& thread, Bill& bill);

/// How long a fault blocks its thread on an idle machine.
Seconds fault_time(const Machine& machine);

/// Adds the bill's load to the machine's channels, for as long as its quantum lasts.
void begin_quantum(Machine& machine, const Bill& bill);
/// Takes that load off again and books the traffic.
void end_quantum(Machine& machine, const Bill& bill, Cause cause);

}  // namespace farheap
