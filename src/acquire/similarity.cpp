#include <algorithm>
#include <cmath>
#include <functional>

#include "domsweep/acquire/method.hpp"

namespace domsweep::acquire {
namespace {

double dot(const auto& left, const auto& right) {
  double sum = 0;
  for (std::size_t i = 0; i < left.size(); ++i) sum += static_cast<double>(left[i]) * right[i];
  return sum;
}

}  // namespace

/// The cosine to the mean embedding of the target's training set.
Scores similarity_to_target(const Evidence& evidence) {
  std::vector<double> centre(evidence.target_embeddings.front().size());
  for (const auto vector : evidence.target_embeddings)
    std::ranges::transform(centre, vector, centre.begin(), std::plus());
  const double centre_length = std::sqrt(dot(centre, centre));

  Scores scores;
  for (const auto vector : evidence.pool_embeddings) {
    const double lengths = centre_length * std::sqrt(dot(vector, vector));
    scores.main.push_back(lengths > 0 ? static_cast<float>(dot(vector, centre) / lengths) : 0);
  }
  return scores;
}

}  // namespace domsweep::acquire
