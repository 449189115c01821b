#pragma once

#include "jobs/inputs/row_set.hpp"
#include "jobs/planning/method_needs.hpp"

/// Each source's share of the budget, for the methods `even`, `shares` and `search`.
namespace domsweep::jobs {

bool needs_search(MethodList methods);

/// By source. Throws InputError if the config or the search does not say.
std::vector<double> shares_for(acquire::Shares kind, const config::Study& study,
                               const data::Corpus& corpus, const Target& target);

/// Throws InputError if `shares_for` would, for any of these methods.
void require_shares(MethodList methods, const config::Study& study, const data::Corpus& corpus,
                    const Target& target);

}  // namespace domsweep::jobs
