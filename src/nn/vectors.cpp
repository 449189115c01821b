#include "domsweep/nn/vectors.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>

namespace domsweep::nn {

at::Tensor stack(Vectors vectors) {
  at::Tensor stacked = at::empty({std::ssize(vectors), std::ssize(vectors.front())});
  float* next = stacked.mutable_data_ptr<float>();
  for (const auto vector : vectors) next = std::ranges::copy(vector, next).out;
  return stacked;
}

/// Through products, in double precision because those of near points cancel.
Matrix pairwise_distances(Vectors from, Vectors to) {
  constexpr std::int64_t rows_at_once = 256;
  Matrix distances{.columns = to.size(), .values = std::vector<float>(from.size() * to.size())};
  const at::Tensor result =
      at::from_blob(distances.values.data(), {std::ssize(from), std::ssize(to)});
  const at::Tensor ends = stack(to).to(at::kDouble);
  const at::Tensor end_squares = ends.square().sum(1);
  const at::Tensor starts = stack(from);
  for (std::int64_t first = 0; first < starts.size(0); first += rows_at_once) {
    const at::Tensor some = starts.slice(0, first, first + rows_at_once).to(at::kDouble);
    result.slice(0, first, first + rows_at_once)
        .copy_(some.square().sum(1, true).add(end_squares).addmm_(some, ends.t(), 1, -2))
        .clamp_min_(0)
        .sqrt_();
  }
  return distances;
}

}  // namespace domsweep::nn
