#include "domsweep/acquire/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "domsweep/core/random.hpp"

namespace domsweep::acquire {

Ranking sort_pool(Scores scores, First first, std::uint64_t seed) {
  scores.on_ties.resize(scores.main.size());
  const float sign = first == First::lowest ? 1 : -1;
  std::vector<std::size_t> order = Random("ties", seed).permutation(scores.main.size());
  const auto key = [&](std::size_t row) {
    return std::pair(sign * scores.main[row], sign * scores.on_ties[row]);
  };
  std::ranges::stable_sort(order, {}, key);

  Ranking ranking{.rows = {order.begin(), order.end()}};
  for (std::int64_t i = 0; i < std::ssize(order); ++i) {
    ranking.scores.push_back(scores.main[order[i]]);
    const bool ties = i > 0 && key(order[i]) == key(order[i - 1]);
    ranking.places.push_back(ties ? ranking.places.back() : i);
  }
  return ranking;
}

Ranking rank(const Method& method, const Evidence& evidence) {
  Scores scores = method.score(evidence);
  const auto is_nan = [](float score) { return std::isnan(score); };
  if (scores.main.size() != evidence.pool_size() || std::ranges::any_of(scores.main, is_nan) ||
      std::ranges::any_of(scores.on_ties, is_nan)) {
    throw Error("{} did not give every row of the pool a score", method.name);
  }
  return sort_pool(std::move(scores), method.first, evidence.seed);
}

Ranking fuse(std::span<const Ranking> rankings, std::uint64_t seed) {
  std::vector<std::int64_t> doubled_sums(rankings.front().rows.size());
  for (const auto& [rows, scores, places] : rankings) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto last = std::ranges::upper_bound(places, places[i]) - places.begin();
      doubled_sums[rows[i]] += places[i] + 1 + last;
    }
  }
  Scores means;
  for (const std::int64_t sum : doubled_sums)
    means.main.push_back(static_cast<float>(sum) / static_cast<float>(2 * rankings.size()));
  return sort_pool(std::move(means), First::lowest, seed);
}

Ranking allocate(const Ranking& outer, const Ranking& inner,
                 std::span<const std::size_t> source_sizes) {
  std::vector<std::size_t> ends(source_sizes.size());
  std::partial_sum(source_sizes.begin(), source_sizes.end(), ends.begin());
  const auto source_of = [&](std::size_t row) {
    return std::ranges::upper_bound(ends, row) - ends.begin();
  };
  std::vector<std::vector<std::size_t>> worst_first(ends.size());
  for (std::size_t i = inner.rows.size(); i-- > 0;)
    worst_first[source_of(inner.rows[i])].push_back(i);

  Ranking ranking;
  for (const std::int64_t turn : outer.rows) {
    std::vector<std::size_t>& waiting = worst_first[source_of(turn)];
    ranking.places.push_back(std::ssize(ranking.rows));
    ranking.rows.push_back(inner.rows[waiting.back()]);
    ranking.scores.push_back(inner.scores[waiting.back()]);
    waiting.pop_back();
  }
  return ranking;
}

}  // namespace domsweep::acquire
