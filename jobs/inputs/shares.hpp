#pragma once

#include "domsweep/acquire/method.hpp"
#include "jobs/inputs/row_set.hpp"
#include "jobs/outputs/output.hpp"

/// How much of a budget each source gets, for the methods that are told.
namespace domsweep::jobs {

bool needs_search(std::span<const std::string> methods);

/// Each target's pick, if a search has finished in this folder.
std::map<std::string, config::Searched> read_search(const Output& output);

/// By source. Throws InputError if the config or the search does not say.
std::vector<double> shares_for(acquire::Shares kind, const config::Study& study,
                               const data::Corpus& corpus, const Target& target);

/// Throws as that does, for any of these methods.
void require_shares(std::span<const std::string> methods, const config::Study& study,
                    const data::Corpus& corpus, const Target& target);

}  // namespace domsweep::jobs
