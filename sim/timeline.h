#pragma once

#include <string>
#include <vector>

#include "base/records.h"

namespace farheap {

class Heap;
class Machine;

/// Samples occupancy and traffic as the run goes. When it has too many samples it keeps every other one.
class Timeline {
 public:
  Timeline(const Machine& machine, std::vector<Heap*> heaps);

  void sample_if_due();
  /// Ends with a sample at the machine's present time.
  Table finish();

 private:
  struct Sample {
    Seconds time = 0;
    std::vector<Bytes> occupancy;
    std::vector<Bytes> traffic;  // Since the start.
  };

  void sample();

  const Machine& machine_;
  std::vector<Heap*> heaps_;
  std::vector<std::string> channels_;
  std::vector<Sample> samples_;
  Seconds interval_ = 50e-6;
};

}  // namespace farheap
