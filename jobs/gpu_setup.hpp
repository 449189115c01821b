#pragma once

#include "domsweep/cluster/placement.hpp"
#include "jobs/planning/materials.hpp"

/// What a rank does with its GPU before the first task.
namespace domsweep::jobs {

/// Checks the GPU with the job's own architecture and head, and leaves out any fast path that
/// fails. Returns a warning for each. Throws DeviceFault if that is not enough.
std::vector<std::string> check_gpu(Materials& materials, const cluster::Placement& placement);

}  // namespace domsweep::jobs
