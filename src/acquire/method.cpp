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
      {random_method, "random", all_equal, highest, {}},
      {"conf-asc", "most uncertain", confidence, lowest, {.uncertainty = true}},
      {"conf-desc", "least uncertain", confidence, highest, {.uncertainty = true}},
      {"entr-asc", "least uncertain", entropy, lowest, {.uncertainty = true}},
      {"entr-desc", "most uncertain", entropy, highest, {.uncertainty = true}},
      {"eng-asc", "least uncertain", energy, lowest, {.uncertainty = true}},
      {"eng-desc", "most uncertain", energy, highest, {.uncertainty = true}},
      {"bald-asc", "least uncertain", disagreement, lowest, {.disagreement = true}},
      {"bald-desc", "most uncertain", disagreement, highest, {.disagreement = true}},
      {"dal-t", "discriminative", likeness_to_target, highest, {.embedding = whole}},
      {"dal-t-task", "discriminative", likeness_to_target, highest, {.embedding = task}},
      {"dal-e",
       "discriminative",
       likeness_to_errors,
       highest,
       {.embedding = whole, .half_b_errors = true}},
      {"dal-e-task",
       "discriminative",
       likeness_to_errors,
       highest,
       {.embedding = task, .half_b_errors = true}},
      {"knn", "similarity", similarity_to_target, highest, {.embedding = whole}, "classification"},
      {"knn-q", "similarity", similarity_to_target, highest, {.embedding = question}, "qa"},
      {"knn-c", "similarity", similarity_to_target, highest, {.embedding = passage}, "qa"},
      {"knn-qc", "similarity", similarity_to_target, highest, {.embedding = whole}, "qa"},
      {"knn-task", "similarity", similarity_to_target, highest, {.embedding = task}},
      {"rca", "reverse accuracy", source_score, highest, {.child_scores = true}},
      {"rca-smooth", "reverse accuracy", turn_by_share, lowest, {.child_scores = true}},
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
  const auto key = [&](std::size_t row) {
    return std::pair(sign * scores.main[row], sign * scores.on_ties[row]);
  };
  std::ranges::stable_sort(order, {}, key);

  Ranking ranking{.rows = {order.begin(), order.end()}};
  for (std::int64_t i = 0; i < std::ssize(order); ++i) {
    ranking.scores.push_back(scores.main[order[i]]);
    ranking.places.push_back(i > 0 && key(order[i]) == key(order[i - 1]) ? ranking.places.back()
                                                                         : i);
  }
  return ranking;
}

}  // namespace domsweep::acquire
