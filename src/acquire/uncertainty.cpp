#include <algorithm>
#include <cmath>

#include "domsweep/acquire/scores.hpp"

namespace domsweep::acquire {

std::vector<float> confidence(const Evidence& evidence) {
  std::vector<float> scores;
  for (std::size_t row = 0; row < evidence.pool_logits.rows(); ++row) {
    const auto logits = evidence.pool_logits.row(row);
    const double largest = std::ranges::max(logits);
    double total = 0;
    for (const float logit : logits) total += std::exp(logit - largest);
    scores.push_back(static_cast<float>(1 / total));
  }
  return scores;
}

}  // namespace domsweep::acquire
