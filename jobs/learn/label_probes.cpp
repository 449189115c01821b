#include "jobs/learn/label_probes.hpp"

#include <algorithm>

namespace domsweep::jobs {

Matrix balance_labels(Matrix targets) {
  std::vector<float> with(targets.columns);
  for (std::size_t i = 0; i < targets.values.size(); ++i)
    with[i % with.size()] += targets.values[i] > 0 ? 1 : 0;
  for (std::size_t i = 0; i < targets.values.size(); ++i) {
    const float count = with[i % with.size()];
    const float without = std::max(static_cast<float>(targets.rows()) - count, 1.0F);
    targets.values[i] = targets.values[i] > 0 ? without / count : -1;
  }
  return targets;
}

float best_threshold(const Matrix& vectors, const Matrix& targets, std::size_t scored) {
  constexpr std::size_t folds = 5;
  if (scored < folds) return 0;
  std::vector<std::pair<float, bool>> held_out;  // A logit, and whether its label applies.
  double actual = 0;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    // Runs of rows, since duplicates lie side by side.
    const std::size_t first = fold * scored / folds;
    const std::size_t end = (fold + 1) * scored / folds;
    Matrix seen;
    Matrix seen_targets;
    for (std::size_t row = 0; row < vectors.rows(); ++row) {
      if (row >= first && row < end) continue;
      seen.append(vectors.row(row));
      seen_targets.append(targets.row(row));
    }
    const Matrix logits =
        Probe::fit_each_label(seen, balance_labels(seen_targets)).logits(vectors.row_views());
    for (std::size_t i = first * logits.columns; i < end * logits.columns; ++i)
      actual += held_out.emplace_back(logits.values[i], targets.values[i] > 0).second ? 1 : 0;
  }

  std::ranges::sort(held_out, std::greater());
  float threshold = 0;
  double best = 0;
  double correct = 0;
  for (std::size_t predicted = 1; predicted < held_out.size(); ++predicted) {
    correct += held_out[predicted - 1].second ? 1 : 0;
    const double half_f1 = correct / (actual + static_cast<double>(predicted));
    if (half_f1 <= best) continue;
    best = half_f1;
    threshold = (held_out[predicted - 1].first + held_out[predicted].first) / 2;
  }
  return threshold;
}

}  // namespace domsweep::jobs
