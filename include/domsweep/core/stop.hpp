#pragma once

#include <stdexcept>

namespace domsweep {

/// Unwinds work in flight after a request to stop. It is not a failure: a rerun resumes the work.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("stopped on request") {}
};

/// Safe to call from a signal handler.
void request_stop() noexcept;
bool stop_requested() noexcept;

/// Long loops call this between steps.
void throw_if_stop_requested();

}  // namespace domsweep
