#pragma once

#include "jobs/search/mixtures.hpp"
#include "jobs/tasks/training.hpp"

namespace domsweep::jobs {

/// As `add_trials`, on random rows of each source in these numbers.
std::vector<sweep::TaskId> add_mixture_trials(sweep::TaskGraph& graph, const Materials& materials,
                                              const Target& target, const Mixture& mixture,
                                              const std::string& title, std::size_t seed);

}  // namespace domsweep::jobs
