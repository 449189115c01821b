#pragma once

#include "domsweep/stats/comparison.hpp"
#include "jobs/job.hpp"
#include "jobs/tasks/distance.hpp"

/// Why methods differ: how far their rankings agree, and how far apart the domains lie.
namespace domsweep::jobs {

/// Each is from `add_agreement`, over the grid's methods in order.
Table analyse_agreement(const config::Study& study, std::span<const store::Record> agreements);

struct TargetDistances {
  std::size_t target = 0;
  std::string embedding;  ///< "sentence" or "task"
  Distances tasks;
};

/// Adds the tables "distances", "gaps" and "correlations", for the targets that have them all.
void analyse_distances(const Materials& materials, std::span<const TargetDistances> all,
                       const std::function<std::optional<store::Record>(sweep::TaskId)>& find,
                       const stats::Comparison& comparison, Reduction& reduction);

}  // namespace domsweep::jobs
