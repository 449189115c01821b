#pragma once

#include "jobs/inputs/keyed_rows.hpp"
#include "jobs/operations/operation.hpp"

/// Projections and clusters of rows, from their pixels or their hashed words.
namespace domsweep::jobs {

/// Two coordinates a row.
struct DrawMap {
  struct Result : Stored {
    using Stored::Stored;
    const Matrix& pca() const { return get<Matrix>("pca"); }
    const Matrix& tsne() const { return get<Matrix>("tsne"); }
  };

  static sweep::TaskKind kind() { return {.name = "map", .version = 1}; }
  store::Record run(Context& context) const;

  Texts rows;
};

/// PCA to 100 dimensions, t-SNE to 3, then k-means.
struct Cluster {
  struct Result : Stored {
    using Stored::Stored;
    const store::Integers& ids() const { return get<store::Integers>("id"); }
    const store::Integers& clusters() const { return get<store::Integers>("cluster"); }
  };

  static constexpr std::size_t count = 5;

  /// Any other rows join the cluster of their nearest among these.
  static constexpr std::size_t most_rows = 3000;

  static sweep::TaskKind kind() { return {.name = "clusters", .version = 1}; }
  store::Record run(Context& context) const;

  Texts rows;
  std::size_t seed = 0;
};

inline double cost_of_mapping(std::size_t rows) { return 5e4 * static_cast<double>(rows * rows); }

}  // namespace domsweep::jobs
