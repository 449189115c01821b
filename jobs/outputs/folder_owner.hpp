#pragma once

#include "jobs/outputs/output.hpp"
#include "jobs/planning/materials.hpp"

/// An output folder of `select` and `train` belongs to one target.
namespace domsweep::jobs {

/// The targets of the results already in the folder.
std::vector<config::EarlierTarget> earlier_targets(const Output& output);

/// For a folder with no results yet. Throws InputError if another target's run has begun there.
void claim_folder(const Output& output, const Materials& materials);

}  // namespace domsweep::jobs
