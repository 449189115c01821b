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
#include "domsweep/core/stop.hpp"
#include "domsweep/nn/vectors.hpp"

namespace domsweep::acquire {
namespace {

using Queue = std::priority_queue<std::pair<double, std::size_t>>;

class Picks {
 public:
  /// `product` is the inner product of two rows, and `bounds` are squared distances.
  Picks(std::function<float(std::size_t, std::size_t)> product, std::vector<float> bounds)
      : product_(std::move(product)), bounds_(std::move(bounds)), picks_seen_(bounds_.size()) {
    for (std::size_t row = 0; row < bounds_.size(); ++row) squares_.push_back(product_(row, row));
  }

  std::size_t size() const { return picks_.size(); }
  std::size_t longest_row() const { return std::ranges::max_element(squares_) - squares_.begin(); }
  float bound(std::size_t row) const { return bounds_[row]; }

  float squared_distance(std::size_t row) {
    for (std::size_t& seen = picks_seen_[row]; seen < picks_.size(); ++seen) {
      const std::size_t pick = picks_[seen];
      const float distance = squares_[row] + squares_[pick] - (2 * product_(row, pick));
      bounds_[row] = std::clamp(distance, 0.0F, bounds_[row]);
    }
    return bounds_[row];
  }

  void add(std::size_t row) {
    throw_if_stop_requested();
    picks_.push_back(row);
  }

  /// From 1. All rows not picked come next.
  Scores turns() const {
    Scores scores{std::vector(bounds_.size(), static_cast<float>(size() + 1))};
    for (std::size_t i = 0; i < size(); ++i) scores.main[picks_[i]] = static_cast<float>(i + 1);
    return scores;
  }

 private:
  std::function<float(std::size_t, std::size_t)> product_;
  std::vector<float> bounds_;
  std::vector<std::size_t> picks_seen_;
  std::vector<float> squares_;
  std::vector<std::size_t> picks_;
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
  Picks picks([&](std::size_t a, std::size_t b) { return nn::dot(pool[a], pool[b]); },
              nn::nearest(pool, evidence.labelled_embeddings, 1).squared_distances);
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
/// Every row has an alarm that rings at the rate of its bound, and a ring counts with the chance
/// distance / bound. The next pick is thus drawn in proportion to the squared distances.
Scores turn_in_badge(const Evidence& evidence) {
  const Rows& pool = evidence.pool_embeddings;
  const Matrix gradients = logit_gradients(evidence);
  Picks picks(
      [&](std::size_t a, std::size_t b) {
        return nn::dot(gradients.row(a), gradients.row(b)) * nn::dot(pool[a], pool[b]);
      },
      std::vector(pool.size(), std::numeric_limits<float>::max()));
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
