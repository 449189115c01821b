#include "jobs/order/annealing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <set>

#include "domsweep/core/random.hpp"

namespace domsweep::jobs {

void OrderShape::sort_batches(Order& order) const {
  for (std::size_t first = 0; first < order.size(); first += batch)
    std::ranges::sort(std::span(order).subspan(first, batch));
}

Order OrderShape::random_order(std::uint64_t seed) const {
  const Order shuffled = Random("order", seed).permutation(pool);
  const Prefix acquired = prefix(shuffled, rounds);
  Order order(acquired.begin(), acquired.end());
  sort_batches(order);
  return order;
}

Chain::Chain(const Annealing& settings, std::uint64_t seed)
    : settings_(settings), seed_(seed), current_{settings.shape.random_order(seed)} {}

Order Chain::propose(Order order, std::size_t step) const {
  const OrderShape& shape = settings_.shape;
  Random random("proposal", seed_, step);
  const std::size_t unused = shape.pool - order.size();
  const std::size_t place = random.below(order.size());

  if (shape.rounds > 1 && (random.below(2) == 0 || unused == 0)) {
    const std::size_t next_batch = (place / shape.batch + 1) * shape.batch;
    std::swap(order[place],
              order[(next_batch + random.below(order.size() - shape.batch)) % order.size()]);
  } else if (unused > 0) {
    std::size_t row = random.below(unused);
    for (const std::size_t taken : std::set(order.begin(), order.end()))
      row += taken <= row ? 1 : 0;
    order[place] = row;
  }
  shape.sort_batches(order);
  return order;
}

bool Chain::accepts(double quality, std::size_t step) const {
  if (quality > current_.quality) return true;
  const double change = (quality - current_.quality) / 100;
  return step <= settings_.steps &&
         Random("acceptance", seed_, step).uniform() <
             std::exp(settings_.cooling * static_cast<double>(step) * change);
}

std::optional<double> Chain::quality_of(const Order& order, const Scores& scores) const {
  double sum = 0;
  for (std::size_t round = 0; round <= settings_.shape.rounds; ++round) {
    const std::optional<double> score = scores(settings_.shape.prefix(order, round));
    if (!score) return std::nullopt;
    sum += std::isnan(*score) ? -std::numeric_limits<double>::infinity() : *score;
  }
  return sum / static_cast<double>(settings_.shape.rounds + 1);
}

void Chain::leave_mark() {
  constexpr std::size_t marks = 300;
  if (step_ % (1 + ((step_ + steps_left()) / marks)) == 0 || steps_left() == 0)
    trace_.push_back({step_, current_.quality, best_.quality});
}

void Chain::advance(const Scores& scores) {
  constexpr double memory_in_steps = 50;
  if (!has_started_) {
    const std::optional<double> quality = quality_of(current_.order, scores);
    if (!quality) return;
    current_.quality = *quality;
    best_ = current_;
    has_started_ = true;
    leave_mark();
  }
  while (steps_left() > 0) {
    Order proposal = propose(current_.order, step_ + 1);
    const std::optional<double> quality = quality_of(proposal, scores);
    if (!quality) return;

    const bool is_accepted = accepts(*quality, ++step_);
    acceptance_ += ((is_accepted ? 1 : 0) - acceptance_) / memory_in_steps;
    if (is_accepted) current_ = {std::move(proposal), *quality};
    if (current_.quality > best_.quality) best_ = current_;
    if (step_ == settings_.steps) current_ = best_;
    leave_mark();
  }
}

std::vector<Order> Chain::wanted(const Scores& scores, std::size_t enough) const {
  std::set<Order> missing;
  const auto want = [&](const Order& order) {
    for (std::size_t round = 0; round <= settings_.shape.rounds; ++round) {
      const Prefix prefix = settings_.shape.prefix(order, round);
      if (!scores(prefix)) missing.emplace(prefix.begin(), prefix.end());
    }
  };
  if (!has_started_) want(current_.order);

  // Speculates over the tree of accept and reject decisions, likeliest path first.
  std::priority_queue<std::tuple<double, std::size_t, Order>> futures;
  if (steps_left() > 0) futures.emplace(1, step_ + 1, current_.order);
  for (std::size_t seen = 0; !futures.empty() && missing.size() < enough && seen < 4 * enough;
       ++seen) {
    auto [chance, step, order] = futures.top();
    futures.pop();
    Order proposal = propose(order, step);
    want(proposal);
    if (step == settings_.steps || step == step_ + steps_left()) continue;
    futures.emplace(chance * acceptance_, step + 1, std::move(proposal));
    futures.emplace(chance * (1 - acceptance_), step + 1, std::move(order));
  }
  return {missing.begin(), missing.end()};
}

}  // namespace domsweep::jobs
