#pragma once

#include "domsweep/cluster/placement.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// How many tasks this rank should run side by side: as many as help and fit in memory, unless
/// --threads or train.trials_per_gpu says otherwise.
std::size_t count_workers(const Materials& materials, const cluster::Placement& placement);

}  // namespace domsweep::jobs
