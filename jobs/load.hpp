#pragma once

#include "jobs/job.hpp"
#include "jobs/outputs/output.hpp"

namespace domsweep::jobs {

using Variants = std::vector<config::Study>;

/// The config's first variant, for the settings that all variants share.
config::Study load_study(const config::Document& source, std::span<const std::string> overrides);

/// The config's variants as this job reads them, with what earlier jobs left in the output folder.
Variants load_variants(const Job& job, const config::Document& source,
                       std::span<const std::string> overrides, const Output& output);

/// The jobs that the config has sections for or, if it has none, the grid and the search.
std::vector<const Job*> jobs_in(const config::Study& study);

}  // namespace domsweep::jobs
