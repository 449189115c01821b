#pragma once

#include "jobs/outputs/output.hpp"

namespace domsweep::jobs {

struct Cleaning {
  bool all = false;  ///< Also what a job would have to compute again if it were rerun.
  bool dry_run = false;
};

/// Removes stored records that can be made again, and never a score, a ranking or a label. Throws
/// InputError while a job is running.
void clean_store(const Output& output, const Cleaning& how);

}  // namespace domsweep::jobs
