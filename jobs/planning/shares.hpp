#pragma once

#include "jobs/inputs/row_set.hpp"
#include "jobs/planning/method_needs.hpp"

/// How much of a budget each source gets, for the methods that are told.
namespace domsweep::jobs {

bool needs_search(MethodList methods);

/// By source. Throws InputError if the config or the search does not say.
std::vector<double> shares_for(acquire::Shares kind, const config::Study& study,
                               const data::Corpus& corpus, const Target& target);

/// Throws as that does, for any of these methods.
void require_shares(MethodList methods, const config::Study& study, const data::Corpus& corpus,
                    const Target& target);

}  // namespace domsweep::jobs
