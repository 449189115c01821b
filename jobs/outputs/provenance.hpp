#pragma once

#include "jobs/outputs/reduction.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// Adds what a reader needs to trace it and to reproduce it: where each id
/// comes from, and digests of the data and the models.
Reduction with_provenance(Reduction reduction, const Materials& materials);

}  // namespace domsweep::jobs
