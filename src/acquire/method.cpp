#include "domsweep/acquire/method.hpp"

#include <algorithm>
#include <cmath>

#include "domsweep/acquire/scores.hpp"
#include "domsweep/core/random.hpp"

namespace domsweep::acquire {
namespace {

/// Leaves the whole order to the shuffle that breaks ties.
std::vector<float> all_equal(const Evidence& evidence) {
  return std::vector<float>(evidence.pool_size);
}

}  // namespace

const std::vector<Method>& methods() {
  static const std::vector<Method> table{
      {"random", all_equal, First::highest, {}},
      {"conf-asc", confidence, First::lowest, {.logits = true}},
      {"dal-e", likeness_to_errors, First::highest, {.embeddings = true, .half_b_errors = true}},
      {"knn", similarity_to_target, First::highest, {.embeddings = true}},
  };
  return table;
}

const Method& method_named(std::string_view name) {
  const auto found = std::ranges::find(methods(), name, &Method::name);
  if (found == methods().end()) throw Error("no method is named {}", name);
  return *found;
}

Ranking rank(const Method& method, const Evidence& evidence) {
  const std::vector<float> scores = method.score(evidence);
  if (scores.size() != evidence.pool_size ||
      std::ranges::any_of(scores, [](float score) { return std::isnan(score); })) {
    throw Error("{} did not give every row of the pool a score", method.name);
  }
  std::vector<std::size_t> order = Random("ties", evidence.seed).permutation(scores.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t row) {
    return method.first == First::lowest ? scores[row] : -scores[row];
  });
  Ranking ranking{.rows = {order.begin(), order.end()}};
  for (const std::size_t row : order) ranking.scores.push_back(scores[row]);
  return ranking;
}

}  // namespace domsweep::acquire
