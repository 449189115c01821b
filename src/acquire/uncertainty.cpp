#include "domsweep/acquire/uncertainty.hpp"

#include <algorithm>
#include <cmath>

#include "domsweep/acquire/scores.hpp"

namespace domsweep::acquire {
namespace {

std::vector<float> column_of(const Rows& rows, std::size_t column) {
  std::vector<float> values(rows.size());
  std::ranges::transform(rows, values.begin(), [&](auto row) { return row[column]; });
  return values;
}

}  // namespace

void Softmax::add(double logit) {
  if (total_ == 0) largest_ = logit;
  if (logit > largest_) {
    const double drop = largest_ - logit;
    weighted_ = std::exp(drop) * (weighted_ + (drop * total_));
    total_ *= std::exp(drop);
    largest_ = logit;
  }
  const double weight = std::exp(logit - largest_);
  total_ += weight;
  weighted_ += weight * (logit - largest_);
}

std::array<float, 3> Softmax::uncertainty() const {
  if (total_ == 0) return {1, 0, 0};
  return {static_cast<float>(1 / total_),
          static_cast<float>(std::log(total_) - (weighted_ / total_)),
          static_cast<float>(-largest_ - std::log(total_))};
}

float variation_ratio(std::span<const std::string> votes) {
  std::ptrdiff_t most = 0;
  for (const std::string& vote : votes) most = std::max(most, std::ranges::count(votes, vote));
  return 1 - (static_cast<float>(most) / static_cast<float>(votes.size()));
}

Scores confidence(const Evidence& evidence) { return {column_of(evidence.uncertainty, 0)}; }
Scores entropy(const Evidence& evidence) {
  return {column_of(evidence.uncertainty, entropy_column)};
}
Scores energy(const Evidence& evidence) { return {column_of(evidence.uncertainty, 2)}; }

Scores disagreement(const Evidence& evidence) {
  return {column_of(evidence.disagreement, 0), column_of(evidence.disagreement, 1)};
}

}  // namespace domsweep::acquire
