#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "tiers/hardware.h"

namespace farheap {

/// On whose behalf a thread works.
enum Cause : std::uint8_t { kMutator, kCollector, kPersistence, kOs, kCauseCount };

struct Traffic {
  Bytes read = 0;
  Bytes written = 0;
  Bytes media_read = 0;  ///< In whole transfer units.
  Bytes media_written = 0;
  std::uint64_t faults = 0;
  Seconds stall = 0;

  Traffic& operator+=(const Traffic& other) {
    read += other.read;
    written += other.written;
    media_read += other.media_read;
    media_written += other.media_written;
    faults += other.faults;
    stall += other.stall;
    return *this;
  }
};

/// The share of a channel's time that the quanta under way ask for. Above 1, it is overloaded.
struct Load {
  double reading = 0;
  double writing = 0;
  double faulting = 0;  ///< On the eviction path: the mean number of threads in a page fault.
  int writers = 0;
};

/// Something that threads share and queue for: a device, a link, or the kernel's eviction path.
struct Channel {
  std::string name;  ///< Its row in tiers.csv.
  int host = 0;
  double mixed_cost = 1;
  Crowding crowding;

  Load load;
  std::array<Traffic, kCauseCount> traffic{};
};

}  // namespace farheap
