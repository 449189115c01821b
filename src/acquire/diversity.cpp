// Methods that pick rows far from those picked before.
//
// A row's distance to the nearest pick only ever falls. So an outdated one is a bound, and is
// worked out again only when it would decide a pick. The picks are those of the plain algorithms.

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>

#include "domsweep/acquire/method.hpp"
#include "domsweep/acquire/uncertainty.hpp"
#include "domsweep/core/matrix.hpp"
#include "domsweep/core/random.hpp"
#include "domsweep/nn/vectors.hpp"
#include "pick_progress.hpp"

namespace domsweep::acquire {
namespace {

using Queue = std::priority_queue<std::pair<double, std::size_t>>;

/// Distances from all rows to this many picks are updated at once, in a matrix product.
constexpr std::size_t picks_a_block = 128;

class Picks {
 public:
  /// A row is the outer product of its vectors in all the factors. `bounds` are squared distances.
  Picks(std::vector<nn::Vectors> factors, std::vector<float> bounds, std::size_t budget)
      : factors_(std::move(factors)),
        bounds_(std::move(bounds)),
        distances_(bounds_),
        picks_seen_(bounds_.size()),
        progress_(budget) {
    for (std::size_t row = 0; row < bounds_.size(); ++row) squares_.push_back(product(row, row));
  }

  std::size_t size() const { return picks_.size(); }
  std::size_t longest_row() const { return std::ranges::max_element(squares_) - squares_.begin(); }

  /// The row's distance when it was last asked for.
  float bound(std::size_t row) const { return bounds_[row]; }

  float squared_distance(std::size_t row) {
    for (std::size_t& seen = picks_seen_[row]; seen < picks_.size(); ++seen)
      meet(row, picks_[seen]);
    return bounds_[row] = distances_[row];
  }

  void add(std::size_t row) {
    progress_.count_pick();
    picks_.push_back(row);
    if (picks_.size() % picks_a_block == 0) meet_last_block();
  }

  /// Each row's turn, from 1. All rows not picked come next.
  Scores turns() const {
    Scores scores{std::vector(bounds_.size(), static_cast<float>(size() + 1))};
    for (std::size_t i = 0; i < size(); ++i) scores.main[picks_[i]] = static_cast<float>(i + 1);
    return scores;
  }

 private:
  float product(std::size_t one, std::size_t other) const {
    float all = 1;
    for (const nn::Vectors factor : factors_) all *= nn::dot(factor[one], factor[other]);
    return all;
  }

  void meet(std::size_t row, std::size_t pick) {
    const float distance = squares_[row] + squares_[pick] - (2 * product(row, pick));
    distances_[row] = std::clamp(distance, 0.0F, distances_[row]);
  }

  /// Matrix products round differently from `product`, so they only rule picks out.
  void meet_last_block() {
    constexpr float rounding = 1e-3F;
    constexpr std::size_t rows_at_once = 1024;
    const auto block = std::span(picks_).last(picks_a_block);
    std::vector<Matrix> picked(factors_.size());
    std::vector<float> pick_squares;
    for (const std::size_t pick : block) {
      pick_squares.push_back(squares_[pick]);
      for (std::size_t i = 0; i < factors_.size(); ++i) picked[i].append(factors_[i][pick]);
    }
    for (std::size_t first = 0; first < bounds_.size(); first += rows_at_once) {
      const std::size_t count = std::min(rows_at_once, bounds_.size() - first);
      Matrix all{block.size(), std::vector<float>(count * block.size(), 1)};
      for (std::size_t i = 0; i < factors_.size(); ++i) {
        const Matrix own = nn::products_in_blocks(factors_[i].subspan(first, count), picked[i]);
        std::ranges::transform(all.values, own.values, all.values.begin(), std::multiplies());
      }
      for (std::size_t row = first; row < first + count; ++row) {
        const std::span products = all.row(row - first);
        for (std::size_t i = 0; i < block.size(); ++i) {
          if (((1 - rounding) * (squares_[row] + pick_squares[i])) - (2 * products[i]) <
              distances_[row])
            meet(row, block[i]);
        }
      }
    }
    std::ranges::fill(picks_seen_, picks_.size());
  }

  std::vector<nn::Vectors> factors_;
  std::vector<float> bounds_;
  std::vector<float> distances_;  ///< To the nearest of the picks that each row has seen.
  std::vector<std::size_t> picks_seen_;
  std::vector<float> squares_;
  std::vector<std::size_t> picks_;
  PickProgress progress_;
};

/// The loss's gradient by the logits, if the prediction were the label. QA and tagging have no
/// classes that rows share, so only the prediction's own part is kept.
Matrix logit_gradients(const Evidence& evidence) {
  Matrix gradients;
  for (std::size_t row = 0; row < evidence.pool_size(); ++row) {
    std::vector gradient(evidence.probabilities[row].begin(), evidence.probabilities[row].end());
    if (gradient.empty()) gradient = {evidence.uncertainty[row][confidence_column]};
    *std::ranges::max_element(gradient) -= 1;
    gradients.append(gradient);
  }
  return gradients;
}

}  // namespace

/// Each pick is the row farthest from all labelled and picked ones.
Scores turn_in_core_set(const Evidence& evidence) {
  const Rows& pool = evidence.pool_embeddings;
  Picks picks({pool}, nn::nearest(pool, evidence.labelled_embeddings, 1).squared_distances,
              evidence.budget);
  Queue farthest;
  for (std::size_t row = 0; row < pool.size(); ++row) farthest.emplace(picks.bound(row), row);
  while (picks.size() < evidence.budget && !farthest.empty() && farthest.top().first > 0) {
    const auto [bound, row] = farthest.top();
    farthest.pop();
    if (picks.squared_distance(row) < bound) {
      farthest.emplace(picks.bound(row), row);
    } else {
      picks.add(row);
    }
  }
  return picks.turns();
}

/// k-means++ on the last layer's gradients, each the outer product of two short vectors.
///
/// Sampling is by Poisson thinning: each row has an exponential clock at the rate of its bound, and
/// an event is accepted with probability distance / bound. The next pick is thus drawn in
/// proportion to the squared distances.
Scores turn_in_badge(const Evidence& evidence) {
  const Rows& pool = evidence.pool_embeddings;
  const Matrix gradients = logit_gradients(evidence);
  const Rows by_logits = gradients.row_views();
  Picks picks({by_logits, pool}, std::vector(pool.size(), std::numeric_limits<float>::max()),
              evidence.budget);
  Random random("badge", evidence.seed);
  Queue alarms;  // By time, negated.
  const auto set_alarm = [&](std::size_t row, double now) {
    const float rate = picks.squared_distance(row);
    if (rate > 0) alarms.emplace(now + (std::log(random.uniform()) / rate), row);
  };

  picks.add(picks.longest_row());
  for (std::size_t row = 0; row < pool.size(); ++row) set_alarm(row, 0);
  while (picks.size() < evidence.budget && !alarms.empty()) {
    const auto [now, row] = alarms.top();
    alarms.pop();
    const double threshold = random.uniform() * picks.bound(row);
    if (picks.squared_distance(row) > threshold) {
      picks.add(row);
    } else {
      set_alarm(row, now);
    }
  }
  return picks.turns();
}

}  // namespace domsweep::acquire
