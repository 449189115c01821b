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

Scores sampled_votes(const Evidence& evidence) {
  return disagreement({.disagreement = evidence.sampled_disagreement});
}

Scores mutual_information(const Evidence& evidence) {
  return {column_of(evidence.sampled_disagreement, 2)};
}

/// A tagger's confidence is the geometric mean over the words.
Scores log_confidence_of_all(const Evidence& evidence) {
  Scores scores = confidence(evidence);
  for (std::size_t row = 0; row < scores.main.size(); ++row)
    scores.main[row] = std::log(scores.main[row]) * static_cast<float>(evidence.pool_lengths[row]);
  return scores;
}

std::array<float, 3> summarize_passes(std::span<const float> probabilities, std::size_t classes) {
  const auto entropy_of = [](const auto& distribution) {
    double sum = 0;
    for (const double each : distribution) sum -= each > 0 ? each * std::log(each) : 0;
    return sum;
  };
  const double share = static_cast<double>(classes) / static_cast<double>(probabilities.size());
  std::vector<double> mean(classes);
  std::vector<int> votes(classes);
  double mean_entropy = 0;
  for (std::size_t first = 0; first < probabilities.size(); first += classes) {
    const auto pass = probabilities.subspan(first, classes);
    ++votes[std::ranges::max_element(pass) - pass.begin()];
    mean_entropy += share * entropy_of(pass);
    for (std::size_t i = 0; i < classes; ++i) mean[i] += share * pass[i];
  }
  return {static_cast<float>(1 - (share * std::ranges::max(votes))),
          static_cast<float>(mean_entropy), static_cast<float>(entropy_of(mean) - mean_entropy)};
}

}  // namespace domsweep::acquire
