#include "domsweep/acquire/uncertainty.hpp"

#include <algorithm>
#include <cmath>

#include "domsweep/acquire/method.hpp"

namespace domsweep::acquire {
namespace {

std::vector<float> column_of(const Rows& rows, std::size_t column) {
  std::vector<float> values(rows.size());
  std::ranges::transform(rows, values.begin(), [&](auto row) { return row[column]; });
  return values;
}

}  // namespace

void Softmax::add(double logit, std::int64_t answer) {
  if (total_ == 0) std::tie(largest_, best_) = std::pair(logit, answer);
  if (answer != best_) runner_up_ = std::max(runner_up_, std::min(logit, largest_));
  if (logit > largest_) {
    const double drop = largest_ - logit;
    weighted_ = std::exp(drop) * (weighted_ + (drop * total_));
    total_ *= std::exp(drop);
    best_ = answer;
    largest_ = logit;
  }
  const double weight = std::exp(logit - largest_);
  total_ += weight;
  weighted_ += weight * (logit - largest_);
}

Uncertainty Softmax::uncertainty() const {
  if (total_ == 0) return {1, 0, 0, 1};
  return {static_cast<float>(1 / total_),
          static_cast<float>(std::log(total_) - (weighted_ / total_)),
          static_cast<float>(-largest_ - std::log(total_)),
          static_cast<float>(-std::expm1(runner_up_ - largest_) / total_)};
}

float variation_ratio(std::span<const std::string> votes) {
  std::ptrdiff_t most = 0;
  for (const std::string& vote : votes) most = std::max(most, std::ranges::count(votes, vote));
  return 1 - (static_cast<float>(most) / static_cast<float>(votes.size()));
}

Scores confidence(const Evidence& evidence) {
  return {column_of(evidence.uncertainty, confidence_column)};
}
Scores entropy(const Evidence& evidence) {
  return {column_of(evidence.uncertainty, entropy_column)};
}
Scores energy(const Evidence& evidence) { return {column_of(evidence.uncertainty, energy_column)}; }

Scores margin(const Evidence& evidence) { return {column_of(evidence.uncertainty, margin_column)}; }

Scores disagreement(const Evidence& evidence) {
  return {column_of(evidence.disagreement, 0), column_of(evidence.disagreement, 1)};
}

}  // namespace domsweep::acquire
