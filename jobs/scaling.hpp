#pragma once

#include "jobs/run.hpp"

/// Strong and weak scaling of a job. Each point is a whole run of it from an empty store.
namespace domsweep::jobs {

/// Collective. Times each kind of scaling on as many ranks as there are, unless that is stored.
/// Then writes scaling.csv from the points of this study at every number of ranks so far.
ExitCode measure_scaling(const Site& site, const config::Study& study, const Output& output,
                         bool print_table);

/// Throws InputError if an axis is a list.
void require_one_variant(const config::Study& study);

}  // namespace domsweep::jobs
