#pragma once

#include <string>
#include <vector>

#include "base/records.h"

namespace farheap {

class Heap;
class Machine;
struct Bill;

/// Occupancy and traffic in equal steps of simulated time. When there are too many steps, they double in length.
class Timeline {
 public:
  Timeline(const Machine& machine, const std::vector<Heap*>& heaps);

  /// Spreads the traffic of a quantum that has just ended over the steps that it lasted.
  void add(const Bill& bill, Seconds start);
  /// Forgets the steps so far, and counts time from now.
  void restart();
  /// Ends at the machine's present time.
  Table finish();

 private:
  struct Step {
    std::vector<Bytes> occupancy;  // At its end; empty until then.
    std::vector<double> traffic;   // Read and written bytes, for each name.
  };

  Seconds elapsed() const;
  /// Makes sure that the last step holds the present time.
  void catch_up();
  std::vector<Bytes> occupancy() const;

  const Machine& machine_;
  const std::vector<Heap*>& heaps_;
  std::vector<std::string> names_;
  std::vector<std::size_t> name_of_channel_;
  std::vector<Step> steps_;
  Seconds step_ = 0;
  Seconds origin_ = 0;
};

}  // namespace farheap
