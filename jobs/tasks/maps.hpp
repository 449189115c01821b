#pragma once

#include "domsweep/sweep/graph.hpp"
#include "jobs/inputs/materials.hpp"

/// Where rows lie, by their pixels or their hashed words.
namespace domsweep::jobs {

/// Stores two coordinates a row as "pca" and as "tsne".
sweep::TaskId add_map(sweep::TaskGraph& graph, const Materials& materials, RowSet rows);

inline constexpr std::size_t cluster_count = 5;

/// Stores each row's "id" and "cluster": by PCA to 100, t-SNE to 3, and k-means.
sweep::TaskId add_clusters(sweep::TaskGraph& graph, const Materials& materials, RowSet rows,
                           std::size_t seed);

}  // namespace domsweep::jobs
