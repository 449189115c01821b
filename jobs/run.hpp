#pragma once

#include "domsweep/cluster/world.hpp"
#include "jobs/output.hpp"

namespace domsweep::jobs {

/// Collective. Checks the config against the data and the models, runs what the store lacks, and
/// on rank 0 writes the outputs and prints the summary. Every rank gets the same code or error.
ExitCode run_job(const cluster::World& world, const Job& job, const config::Study& study,
                 const Output& output, int threads);

/// What `run_job` would find done, without running or writing anything.
sweep::Progress survey_job(const Job& job, const config::Study& study, const Output& output);

}  // namespace domsweep::jobs
