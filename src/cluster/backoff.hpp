#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace domsweep::cluster {

/// Pauses between polls: short at first, for a quick answer, then long enough to cost no CPU.
class Backoff {
 public:
  std::chrono::microseconds next() { return std::exchange(pause_, std::min(2 * pause_, longest)); }

 private:
  static constexpr std::chrono::microseconds longest{4000};
  std::chrono::microseconds pause_{20};
};

}  // namespace domsweep::cluster
