#pragma once

#include "jobs/job.hpp"
#include "jobs/outputs/output.hpp"

namespace domsweep::jobs {

/// Reduces what is stored of each variant of the job, as it was last started in this folder. That
/// needs its data and its models.
void reduce_last_run(const Output& output, const Job& job,
                     const std::function<void(const Materials&, Reduction)>& take);

}  // namespace domsweep::jobs
