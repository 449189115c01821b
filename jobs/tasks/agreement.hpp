#pragma once

#include "domsweep/sweep/graph.hpp"
#include "jobs/inputs/row_set.hpp"

namespace domsweep::jobs {

/// Stores as "tau" Kendall's tau between each two of these rankings of the target's pool, row by
/// row. That of an undefined ranking is NaN.
sweep::TaskId add_agreement(sweep::TaskGraph& graph, const Target& target, std::size_t seed,
                            std::vector<sweep::TaskId> rankings);

}  // namespace domsweep::jobs
