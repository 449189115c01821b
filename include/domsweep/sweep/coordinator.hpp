#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "domsweep/sweep/scheduler.hpp"
#include "domsweep/sweep/worker.hpp"

namespace domsweep::sweep {

struct Report {
  std::size_t worker = 0;
  Outcome outcome;
};

/// The workers, wherever they run. Each has at most one task at a time.
class Crew {
 public:
  virtual ~Crew() = default;

  virtual std::size_t size() const = 0;

  /// Below `size()`. Workers on one device slow each other, so idle devices get tasks first.
  virtual std::size_t device_of(std::size_t worker) const { return worker; }

  virtual void assign(std::size_t worker, const Order& order) = 0;

  /// Empty if no worker reports in time.
  virtual std::optional<Report> wait(std::chrono::milliseconds limit) = 0;
};

using Observer = std::function<void(const Progress&)>;

/// Keeps the crew busy until nothing more can run or a stop is asked for, and then until every
/// task in flight has reported. Calls `observe` after each report, and at least once a second.
void coordinate(Scheduler& scheduler, Crew& crew, const Observer& observe);

}  // namespace domsweep::sweep
