#pragma once

#include <string>
#include <vector>

#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// How each kind of file was read, which of its columns were not, and what is odd about the labels.
std::vector<std::string> account_for_files(const data::Corpus& corpus);

/// A line per domain, then per target, that counts each row left out, relabelled or truncated.
std::vector<std::string> account_for_counts(const Materials& materials);

/// Both of those. `check` prints them and every run logs them.
std::vector<std::string> account_for_rows(const Materials& materials);

/// What a model would score if it gave exactly its training targets, on the domain's rows in use.
double gold_score(const Materials& materials, const data::Domain& domain);

}  // namespace domsweep::jobs
