#pragma once

#include "jobs/outputs/table.hpp"
#include "jobs/planning/materials.hpp"

/// The paper's Table 2, which draws on both a search and a grid.
namespace domsweep::jobs {

/// A digest for each target of its data and training settings. Two jobs' scores for a target are
/// comparable if these agree.
store::Record describe_conditions(const Materials& materials);

/// Each target's chosen mixture beside the method that is best on dev at the same budget, if there
/// is a comparable one. `results` is as in results.h5.
Table mixture_or_method(const store::Record& results);

}  // namespace domsweep::jobs
