#pragma once

#include "domsweep/sweep/graph.hpp"

namespace domsweep::sweep {

struct Pace {
  double flops_per_second = 0;  ///< Of one worker, on tasks' costs.
  double seconds_per_task = 0;  ///< A fixed overhead, whatever the task's cost.
};

struct Simulated {
  double seconds = 0;
  double busy_share = 0;
};

/// Runs the real scheduler and coordinator over workers that only let simulated time pass.
Simulated simulate(const TaskGraph& graph, const std::function<bool(TaskId)>& is_stored,
                   std::size_t workers, const Pace& pace);

}  // namespace domsweep::sweep
