#pragma once

#include "jobs/operations/embedding.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// Sentence embeddings ignore the target and the seed.
Planned<Embed> add_embeddings(sweep::TaskGraph& graph, const Materials& materials,
                              acquire::Embedding kind, const Target& target, std::size_t seed,
                              const RowSet& rows);

struct Distances {
  std::vector<Planned<Distance>> to_sources;
  Planned<Distance> to_pool;
};

/// Task embeddings are those of the study's first seed.
Distances add_distances(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                        acquire::Embedding kind);

}  // namespace domsweep::jobs
