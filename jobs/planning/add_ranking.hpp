#pragma once

#include <map>

#include "jobs/operations/ranking.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// Stored results that results.h5 links to, by their name there.
using ResultLinks = std::map<std::string, sweep::TaskId>;

/// Links those that are stored.
void link_results(const ResultLinks& links, const sweep::TaskGraph& graph,
                  const store::Store& store, store::Record& details);

/// Adds rankings of one target's pool, after the operations that their evidence comes from.
struct RankingPlanner {
  Planned<Rank> add(const config::MethodExpression& method) const;

  sweep::TaskGraph& graph;
  const Materials& materials;
  const Target& target;
  ResultLinks& links;
  std::size_t seed = 0;
  std::size_t budget = 0;          ///< Ignored by most methods.
  std::size_t method_seed = seed;  ///< For the method's randomness, apart from the model's.
};

/// All that a method can see: the labelled rows, those for model selection, and the pool.
RowSet visible_rows(const Materials& materials, const Target& target);

}  // namespace domsweep::jobs
