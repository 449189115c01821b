#pragma once

#include "domsweep/core/log.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/core/stopwatch.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::acquire {

/// For a method that picks one row after another, all within one task.
class PickProgress {
 public:
  explicit PickProgress(std::size_t budget) : budget_(budget) {}

  /// Throws Stopped on request. The lines come ever further apart, so a long ranking has few.
  void count_pick() {
    throw_if_stop_requested();
    ++picked_;
    if (picking_.seconds() < next_line_seconds_) return;
    next_line_seconds_ = 2 * picking_.seconds();
    log::info("Picked {} of {}", with_commas(picked_), count_of(budget_, "row"));
  }

 private:
  std::size_t budget_;
  std::size_t picked_ = 0;
  Stopwatch picking_;
  double next_line_seconds_ = 2;
};

}  // namespace domsweep::acquire
