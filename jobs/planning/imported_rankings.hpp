#pragma once

#include "jobs/planning/materials.hpp"

/// How much of the pools the files of a grid's [rankings] cover.
namespace domsweep::jobs {

/// Throws InputError if one cannot fill the largest budget.
void require_imported_rows(const Materials& materials);

/// A sentence for each that lacks some rows.
std::vector<std::string> describe_unranked_rows(const Materials& materials);

}  // namespace domsweep::jobs
