#pragma once

#include "jobs/outputs/reduction.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// Adds what is needed to trace and reproduce the results: each id's file and line, and digests of
/// the data and the models.
Reduction with_provenance(Reduction reduction, const Materials& materials);

}  // namespace domsweep::jobs
