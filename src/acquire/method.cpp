#include "domsweep/acquire/method.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "domsweep/acquire/scores.hpp"
#include "domsweep/core/random.hpp"

namespace domsweep::acquire {
namespace {

/// Leaves the whole order to the shuffle that breaks ties.
Scores all_equal(const Evidence& evidence) { return {std::vector<float>(evidence.pool_size())}; }

}  // namespace

const std::vector<Method>& methods() {
  using enum First;
  using enum Embedding;
  static const std::vector<Method> table{
      {"random", all_equal, highest, {}},
      {"conf-asc", confidence, lowest, {.uncertainty = true}},
      {"conf-desc", confidence, highest, {.uncertainty = true}},
      {"entr-asc", entropy, lowest, {.uncertainty = true}},
      {"entr-desc", entropy, highest, {.uncertainty = true}},
      {"eng-asc", energy, lowest, {.uncertainty = true}},
      {"eng-desc", energy, highest, {.uncertainty = true}},
      {"bald-asc", disagreement, lowest, {.disagreement = true}},
      {"bald-desc", disagreement, highest, {.disagreement = true}},
      {"dal-t", likeness_to_target, highest, {.embedding = whole}},
      {"dal-t-task", likeness_to_target, highest, {.embedding = task}},
      {"dal-e", likeness_to_errors, highest, {.embedding = whole, .half_b_errors = true}},
      {"dal-e-task", likeness_to_errors, highest, {.embedding = task, .half_b_errors = true}},
      {"knn", similarity_to_target, highest, {.embedding = whole}, "classification"},
      {"knn-q", similarity_to_target, highest, {.embedding = question}, "qa"},
      {"knn-c", similarity_to_target, highest, {.embedding = passage}, "qa"},
      {"knn-qc", similarity_to_target, highest, {.embedding = whole}, "qa"},
      {"knn-task", similarity_to_target, highest, {.embedding = task}},
      {"rca", source_score, highest, {.child_scores = true}},
      {"rca-smooth", turn_by_share, lowest, {.child_scores = true}},
  };
  return table;
}

const Method& method_named(std::string_view name) {
  const auto found = std::ranges::find(methods(), name, &Method::name);
  if (found == methods().end()) throw Error("no method is named {}", name);
  return *found;
}

std::size_t Evidence::pool_size() const {
  return std::reduce(source_sizes.begin(), source_sizes.end());
}

Ranking rank(const Method& method, const Evidence& evidence) {
  Scores scores = method.score(evidence);
  scores.on_ties.resize(scores.main.size());
  const auto is_nan = [](float score) { return std::isnan(score); };
  if (scores.main.size() != evidence.pool_size() || std::ranges::any_of(scores.main, is_nan) ||
      std::ranges::any_of(scores.on_ties, is_nan)) {
    throw Error("{} did not give every row of the pool a score", method.name);
  }
  const float sign = method.first == First::lowest ? 1 : -1;
  std::vector<std::size_t> order = Random("ties", evidence.seed).permutation(scores.main.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t row) {
    return std::pair(sign * scores.main[row], sign * scores.on_ties[row]);
  });

  Ranking ranking{.rows = {order.begin(), order.end()}};
  for (const std::size_t row : order) ranking.scores.push_back(scores.main[row]);
  return ranking;
}

}  // namespace domsweep::acquire
