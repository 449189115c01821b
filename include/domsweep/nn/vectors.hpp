#pragma once

#include <cstdint>
#include <span>

#include "domsweep/core/matrix.hpp"

/// Embeddings on the host. Distances are Euclidean.
namespace domsweep::nn {

using Vectors = std::span<const std::span<const float>>;

float dot(std::span<const float> left, std::span<const float> right);

/// Every inner product, with a row for each of `left`. Always in fp32, and the same at any threads.
Matrix products(const Matrix& left, const Matrix& right);

/// The same for rows that lie anywhere, which are copied some at a time.
Matrix products_in_blocks(Vectors left, const Matrix& right);

/// With a row for each of `from`.
Matrix pairwise_distances(Vectors from, Vectors to);

struct Neighbours {
  std::vector<std::int64_t> rows;
  std::vector<float> squared_distances;
};

/// The `count` nearest of `to`, for each of `from` in turn.
Neighbours nearest(Vectors from, Vectors to, std::size_t count);

}  // namespace domsweep::nn
