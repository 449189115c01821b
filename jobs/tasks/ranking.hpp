#pragma once

#include "domsweep/acquire/ranking.hpp"
#include "jobs/tasks/evidence.hpp"
#include "jobs/tasks/training.hpp"

namespace domsweep::jobs {

/// Ranks the target's pool, after adding the tasks that the method's evidence comes from.
///
/// Stores, best first, each row's "source" (among the target's, in order), "position" in that
/// source, "id", "score" and "place"; or else why it cannot, as "undefined".
sweep::TaskId add_ranking(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                          const RankingRequest& request, Exhibits& exhibits);

acquire::Ranking ranking_in(const store::Record& record, const Target& target);

/// The first `budget` rows of a stored ranking.
std::vector<Pick> top_picks(const store::Record& ranking, std::size_t budget);

/// How many of those each source gives.
std::vector<std::size_t> count_taken(const store::Record& ranking, const Target& target,
                                     std::size_t budget);

enum class Examples : unsigned char { best, random, worst };

/// As many rows of each source as the first `budget` have, chosen within it in that way.
std::vector<Pick> pick_rows(const store::Record& ranking, std::size_t budget, Examples examples,
                            std::size_t seed);

}  // namespace domsweep::jobs
