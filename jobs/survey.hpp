#pragma once

#include "jobs/footprint.hpp"
#include "jobs/job.hpp"
#include "jobs/outputs/output.hpp"

namespace domsweep::jobs {

/// How far a job has got in an output folder, and what the rest will take.
struct Survey {
  /// The job may have run on GPUs that this machine lacks, so every precision is looked for.
  static Survey of(const Job& job, Materials& materials, const Output& output);

  std::size_t left() const { return progress.left() + (outlook ? outlook->tasks : 0); }
  double cost_left() const { return progress.cost_left + (outlook ? outlook->cost : 0); }
  bool is_stored(sweep::TaskId task) const { return stored[task]; }

  sweep::TaskGraph graph;
  std::vector<bool> stored;
  sweep::Progress progress;
  std::optional<Plan::Outlook> outlook;  ///< If the graph is only the next round's.
  Footprint footprint;
};

}  // namespace domsweep::jobs
