#pragma once

#include "domsweep/sweep/graph.hpp"
#include "jobs/inputs/materials.hpp"

/// The tasks that run a model from `add_model` over unlabelled rows.
namespace domsweep::jobs {

/// Stores "predictions", "probabilities", and as "values" each row's uncertainty.
sweep::TaskId add_readings(sweep::TaskGraph& graph, const Materials& materials, sweep::TaskId model,
                           RowSet rows);

/// Stores as "values" each row's variation ratio and mean entropy over the dropout passes.
sweep::TaskId add_disagreement(sweep::TaskGraph& graph, const Materials& materials,
                               sweep::TaskId model, RowSet rows, std::size_t seed);

enum class Sampled : unsigned char { disagreement, probabilities };

/// Stores that of the sampled passes as "values".
sweep::TaskId add_samples(sweep::TaskGraph& graph, const Materials& materials, sweep::TaskId model,
                          RowSet rows, std::size_t seed, Sampled kept);

}  // namespace domsweep::jobs
