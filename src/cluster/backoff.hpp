#pragma once

#include <algorithm>
#include <chrono>

#include "domsweep/core/stopwatch.hpp"

namespace domsweep::cluster {

/// Pauses between polls, each a small part of the wait so far: a quick answer is seen quickly, and
/// a long wait costs next to no CPU.
class Backoff {
 public:
  double waited_seconds() const { return waiting_.seconds(); }

  std::chrono::microseconds next() const {
    constexpr double share_of_wait = 1.0 / 32;
    const auto pause = static_cast<std::int64_t>(waited_seconds() * 1e6 * share_of_wait);
    return std::chrono::microseconds(std::clamp<std::int64_t>(pause, 10, 4000));
  }

 private:
  Stopwatch waiting_;
};

}  // namespace domsweep::cluster
