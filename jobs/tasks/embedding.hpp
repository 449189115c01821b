#pragma once

#include "domsweep/sweep/graph.hpp"
#include "jobs/materials.hpp"

namespace domsweep::jobs {

/// Stores each row's sentence embedding as "values", and its id as "id".
sweep::TaskId add_embeddings(sweep::TaskGraph& graph, const Materials& materials, RowSet rows);

}  // namespace domsweep::jobs
