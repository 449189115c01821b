#pragma once

#include "domsweep/sweep/graph.hpp"
#include "jobs/materials.hpp"

/// Each stores a vector a row as "values", and the rows' ids as "id".
namespace domsweep::jobs {

sweep::TaskId add_sentence_embeddings(sweep::TaskGraph& graph, const Materials& materials,
                                      acquire::Embedding part, RowSet rows);

/// `model` is from `add_model`.
sweep::TaskId add_task_embeddings(sweep::TaskGraph& graph, const Materials& materials,
                                  sweep::TaskId model, RowSet rows);

}  // namespace domsweep::jobs
