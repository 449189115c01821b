#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "domsweep/core/stopwatch.hpp"

namespace domsweep::train {

/// What to do about peers that do not answer in time. A sum that has begun cannot be called off,
/// so `give_up` ends the process.
struct Deadline {
  double seconds = 0;
  std::function<void(const std::string& reason)> give_up;

  std::string missed() const;
};

/// Enforces a deadline from its own thread, since the thread that started the work may be stuck in
/// a library.
class Watchdog {
 public:
  explicit Watchdog(Deadline deadline);

  /// Work ends in the order in which it is expected. `is_done` throws if it has failed.
  void expect(std::function<bool()> is_done);

 private:
  void watch(const std::stop_token& stop);

  Deadline deadline_;
  std::mutex mutex_;
  std::deque<std::function<bool()>> pending_;
  std::jthread thread_;
};

}  // namespace domsweep::train
