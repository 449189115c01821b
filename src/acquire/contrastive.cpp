#include <algorithm>
#include <cmath>

#include "domsweep/acquire/method.hpp"
#include "domsweep/nn/vectors.hpp"

namespace domsweep::acquire {
namespace {

constexpr std::size_t most_neighbours = 10;

double divergence(std::span<const float> from, std::span<const float> to) {
  constexpr float least = std::numeric_limits<float>::min();
  double sum = 0;
  for (std::size_t i = 0; i < from.size(); ++i)
    sum += from[i] * (std::log(std::max(from[i], least)) - std::log(std::max(to[i], least)));
  return sum;
}

}  // namespace

/// The mean Kullback-Leibler divergence from the target model's predictions on the nearest labelled
/// rows.
Scores contrast_with_neighbours(const Evidence& evidence) {
  const std::size_t count = std::min(most_neighbours, evidence.labelled_embeddings.size());
  const nn::Neighbours nearest =
      nn::nearest(evidence.pool_embeddings, evidence.labelled_embeddings, count);
  Scores scores;
  for (std::size_t row = 0; row < evidence.pool_size(); ++row) {
    double sum = 0;
    for (const std::int64_t neighbour : std::span(nearest.rows).subspan(row * count, count))
      sum += divergence(evidence.labelled_probabilities[neighbour], evidence.probabilities[row]);
    scores.main.push_back(static_cast<float>(sum / static_cast<double>(count)));
  }
  return scores;
}

}  // namespace domsweep::acquire
