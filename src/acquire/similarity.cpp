#include <algorithm>
#include <cmath>
#include <functional>

#include "domsweep/acquire/scores.hpp"

namespace domsweep::acquire {
namespace {

double dot(const auto& left, const auto& right) {
  double sum = 0;
  for (std::size_t i = 0; i < left.size(); ++i) sum += static_cast<double>(left[i]) * right[i];
  return sum;
}

}  // namespace

std::vector<float> similarity_to_target(const Evidence& evidence) {
  const Matrix& target = evidence.target_embeddings;
  std::vector<double> centre(target.columns);
  for (std::size_t row = 0; row < target.rows(); ++row) {
    std::ranges::transform(centre, target.row(row), centre.begin(), std::plus());
  }
  const double centre_length = std::sqrt(dot(centre, centre));

  std::vector<float> scores;
  for (std::size_t row = 0; row < evidence.pool_embeddings.rows(); ++row) {
    const auto vector = evidence.pool_embeddings.row(row);
    const double lengths = centre_length * std::sqrt(dot(vector, vector));
    scores.push_back(lengths > 0 ? static_cast<float>(dot(vector, centre) / lengths) : 0);
  }
  return scores;
}

}  // namespace domsweep::acquire
