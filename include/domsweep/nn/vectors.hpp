#pragma once

#include <ATen/core/Tensor.h>

#include <span>

#include "domsweep/core/matrix.hpp"

/// Embeddings on the host.
namespace domsweep::nn {

using Vectors = std::span<const std::span<const float>>;

at::Tensor stack(Vectors vectors);

/// Euclidean, with a row for each of `from`.
Matrix pairwise_distances(Vectors from, Vectors to);

}  // namespace domsweep::nn
