#pragma once

#include "domsweep/stats/comparison.hpp"
#include "jobs/outputs/table.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// Each family against random, with the mean of its methods as its score. Empty without random.
Table compare_families(const Materials& materials, const stats::Comparison& methods);

}  // namespace domsweep::jobs
