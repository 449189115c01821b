#pragma once

#include "domsweep/sweep/graph.hpp"
#include "jobs/inputs/materials.hpp"

namespace domsweep::jobs {

/// Each stores its "distance": Wasserstein's, between samples of two sets of embeddings.
struct Distances {
  std::vector<sweep::TaskId> to_sources;
  sweep::TaskId to_pool;
};

/// Task embeddings are those of the study's first seed.
Distances add_distances(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                        acquire::Embedding kind);

}  // namespace domsweep::jobs
