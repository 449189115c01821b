#pragma once

#include "jobs/inputs/materials.hpp"
#include "jobs/job.hpp"

namespace domsweep::jobs {

/// The plan's reduction, with what a reader needs to trace it and to reproduce it: where each id
/// comes from, and digests of the data and the models.
Reduction reduce_with_provenance(const Plan& plan, const Materials& materials,
                                 const store::Store& store);

}  // namespace domsweep::jobs
