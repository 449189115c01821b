#pragma once

#include "jobs/job.hpp"
#include "jobs/outputs/output.hpp"

namespace domsweep::jobs {

using Variants = std::vector<config::Study>;

/// Its first variant, for what they all share.
config::Study load_study(const config::Document& source, std::span<const std::string> overrides);

/// As the job reads it, with what it takes from earlier jobs in the output folder.
Variants load_variants(const Job& job, const config::Document& source,
                       std::span<const std::string> overrides, const Output& output);

/// Those whose sections it has or, if it has none, the grid and the search.
std::vector<const Job*> jobs_in(const config::Study& study);

}  // namespace domsweep::jobs
