#include "domsweep/train/watchdog.hpp"

#include <fmt/format.h>

namespace domsweep::train {

std::string Deadline::missed() const {
  return fmt::format(
      "a rank that shares this trial has not answered for {} s (train.peer_timeout_seconds)",
      seconds);
}

Watchdog::Watchdog(Deadline deadline)
    : deadline_(std::move(deadline)), thread_(std::bind_front(&Watchdog::watch, this)) {}

void Watchdog::expect(std::function<bool()> is_done) {
  const std::scoped_lock lock(mutex_);
  pending_.push_back(std::move(is_done));
}

void Watchdog::watch(const std::stop_token& stop) {
  try {
    for (Stopwatch waiting; !stop.stop_requested();) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      const std::scoped_lock lock(mutex_);
      if (pending_.empty()) waiting = {};
      for (; !pending_.empty() && pending_.front()(); waiting = {}) pending_.pop_front();
      if (waiting.seconds() > deadline_.seconds) throw std::runtime_error(deadline_.missed());
    }
  } catch (const std::exception& error) {
    deadline_.give_up(error.what());
  }
}

}  // namespace domsweep::train
