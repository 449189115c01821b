#pragma once

#include "domsweep/sweep/graph.hpp"
#include "jobs/inputs/materials.hpp"

namespace domsweep::jobs {

/// Stores a vector a row as "values", and the rows' ids as "id". Only the task model's depend on
/// the target and the seed.
sweep::TaskId add_embeddings(sweep::TaskGraph& graph, const Materials& materials,
                             acquire::Embedding kind, const Target& target, std::size_t seed,
                             RowSet rows);

}  // namespace domsweep::jobs
