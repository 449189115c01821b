#pragma once

#include "jobs/load.hpp"
#include "options.hpp"

namespace domsweep::cli {

/// Checks every variant against its data and models, and says what the work left will take on the
/// nodes of [slurm].
void size_up(const Options& options, const jobs::Job& job, const jobs::Variants& variants,
             const jobs::Output& output);

}  // namespace domsweep::cli
