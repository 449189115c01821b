#pragma once

#include "jobs/job.hpp"
#include "jobs/outputs/output.hpp"

namespace domsweep::jobs {

struct Inspection {
  std::vector<std::string> conditions;  ///< Each "column=value", of the job's table.
  fs::path predictions;                 ///< Where to write them, if anywhere.
  fs::path classes;                     ///< Likewise.
};

/// Shows the per-class scores of the runs that meet the conditions. Throws InputError if none does.
void inspect_runs(const Output& output, const Job& job, const Inspection& wanted);

}  // namespace domsweep::jobs
