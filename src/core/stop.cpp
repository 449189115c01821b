#include "domsweep/core/stop.hpp"

#include <atomic>

namespace domsweep {
namespace {

std::atomic<bool> requested{false};
static_assert(decltype(requested)::is_always_lock_free);

}  // namespace

void request_stop() noexcept { requested = true; }

bool stop_requested() noexcept { return requested; }

void throw_if_stop_requested() {
  if (requested) throw Stopped();
}

}  // namespace domsweep
