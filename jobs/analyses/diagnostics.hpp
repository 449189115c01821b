#pragma once

#include "domsweep/stats/comparison.hpp"
#include "jobs/outputs/reduction.hpp"
#include "jobs/planning/add_embeddings.hpp"

/// Why methods differ: how far their rankings agree, and how far apart the domains lie.
namespace domsweep::jobs {

/// Each of `agreements` is a result of CompareRankings, over the grid's methods in order.
Table analyse_agreement(const config::Study& study,
                        std::span<const std::vector<double>> agreements);

struct TargetDistances {
  std::size_t target = 0;
  std::string embedding;  ///< "sentence" or "task"
  Distances tasks;
};

/// Adds the tables "distances", "gaps" and "correlations", for the targets that have them all.
void analyse_distances(
    const Materials& materials, std::span<const TargetDistances> all,
    const std::function<std::optional<Distance::Result>(const Planned<Distance>&)>& find,
    const stats::Comparison& comparison, Reduction& reduction);

/// The paper's Table 1: each domain's rows in use, their mean length, and each label's share.
Table describe_data(const Materials& materials);

}  // namespace domsweep::jobs
