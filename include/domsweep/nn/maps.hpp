#pragma once

#include <cstdint>
#include <vector>

#include "domsweep/core/matrix.hpp"

/// Points in few dimensions, a row each.
namespace domsweep::nn {

/// The greatest first. Those that the points do not span are zeros.
Matrix principal_components(const Matrix& points, std::size_t count);

/// Exact t-SNE at a perplexity of 30, from the first columns of `components`. Time and memory go
/// with the square of the points. `dimensions` is 2 or 3.
Matrix tsne(const Matrix& components, std::size_t dimensions);

/// Each point's cluster, from the best of ten runs of k-means++.
std::vector<std::int64_t> k_means(const Matrix& points, std::size_t clusters, std::uint64_t seed);

}  // namespace domsweep::nn
