#include "jobs/learn/self_training.hpp"

#include <algorithm>
#include <cmath>

#include "jobs/problems/problem.hpp"

namespace domsweep::jobs {
namespace {

constexpr int rounds_of_guessing = 2;
constexpr double share_of_guesses_kept = 0.75;

/// The probe's probabilities are too flat to count classes by.
constexpr float sharpening = 4;

/// Added to each class's count, since a few labels say little about a rare one's share.
constexpr double rows_assumed_of_each_class = 3;

/// Moves the guesses towards the labels' own shares of the classes. Else texts that belong to no
/// class all go to one, and drag it away.
void match_class_shares(const LabelledVectors& rows, Matrix& logits) {
  std::vector<double> labelled(rows.class_count, rows_assumed_of_each_class);
  for (const std::size_t each : rows.classes) ++labelled[each];
  for (float& logit : logits.values) logit *= sharpening;
  std::vector<double> guessed(rows.class_count, 1e-9);
  Matrix chances = logits;
  for (std::size_t row = 0; row < chances.rows(); ++row) {
    softmax(chances.mutable_row(row), 0, 1, 1);
    std::ranges::transform(guessed, chances.row(row), guessed.begin(), std::plus());
  }
  for (std::size_t i = 0; i < logits.values.size(); ++i) {
    const std::size_t each = i % rows.class_count;
    logits.values[i] += static_cast<float>(std::log(labelled[each] / guessed[each]));
  }
}

LabelledVectors surest_of_each_class(const Matrix& logits, const Matrix& vectors) {
  std::vector<std::vector<std::pair<float, std::size_t>>> by_class(logits.columns);
  for (std::size_t row = 0; row < logits.rows(); ++row) {
    std::array<float, 2> best{};
    std::ranges::partial_sort_copy(logits.row(row), best, std::greater());
    by_class[likeliest(logits.row(row))].emplace_back(best[1] - best[0], row);
  }
  LabelledVectors guessed{logits.columns};
  for (std::size_t each = 0; auto& rows : by_class) {
    std::ranges::sort(rows);
    rows.resize(static_cast<std::size_t>(share_of_guesses_kept * static_cast<double>(rows.size())));
    for (const auto& [doubt, row] : rows) guessed.add(vectors.row(row), each);
    ++each;
  }
  return guessed;
}

}  // namespace

Probe self_train(const LabelledVectors& rows, double balance, const Matrix& unlabelled) {
  Probe probe = Probe::fit(rows, balance);
  for (int round = 0; round < rounds_of_guessing && unlabelled.rows() > 0; ++round) {
    Matrix logits = probe.logits(unlabelled.row_views());
    match_class_shares(rows, logits);
    probe = Probe::fit(rows, balance, surest_of_each_class(logits, unlabelled));
  }
  return probe;
}

}  // namespace domsweep::jobs
