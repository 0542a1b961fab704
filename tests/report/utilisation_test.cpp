#include "report/utilisation.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace farheap {
namespace {

TEST(Utilisation, AgreesWithTryingEveryWindow) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<bool> paused;
    Utilisation utilisation;
    while (paused.size() < 80) {
      const std::size_t length = 1 + random() % 9;
      const bool is_pause = random() % 3 == 0;
      if (is_pause) utilisation.add_pause(static_cast<double>(paused.size()), static_cast<double>(length));
      paused.insert(paused.end(), length, is_pause);
    }
    for (int window = 1; window <= std::ssize(paused); ++window) {
      std::ptrdiff_t least = window;
      for (auto at = paused.begin(); paused.end() - at >= window; ++at) {
        least = std::min(least, std::count(at, at + window, false));
      }
      EXPECT_NEAR(utilisation.minimum(window, 0, static_cast<double>(paused.size())) * window,
                  static_cast<double>(least), 1e-9);
    }
  }
}

}  // namespace
}  // namespace farheap
