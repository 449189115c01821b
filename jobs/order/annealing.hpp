#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace domsweep::jobs {

/// The acquired pool rows, batch by batch. Each batch is sorted, since its rows are trained on
/// together.
using Order = std::vector<std::size_t>;
using Prefix = std::span<const std::size_t>;

struct OrderShape {
  std::size_t pool = 0;
  std::size_t batch = 0;
  std::size_t rounds = 0;

  Prefix prefix(const Order& order, std::size_t round) const {
    return Prefix(order).first(round * batch);
  }
  void sort_batches(Order& order) const;
  Order random_order(std::uint64_t seed) const;

  /// On average, a step changes seven in twelve of the prefixes.
  std::size_t trainings_in(std::size_t steps) const { return steps * (rounds + 1) * 7 / 12; }
};

struct Annealing {
  OrderShape shape;
  std::size_t steps = 0;
  std::size_t greedy_steps = 0;
  double cooling = 0;
};

/// One chain of simulated annealing, and then greedy steps from its best order. It trains nothing,
/// and its path follows from its seed and the scores alone.
class Chain {
 public:
  /// A percentage; NaN if training diverged, and empty if it is not known yet.
  using Scores = std::function<std::optional<double>(Prefix)>;

  struct Mark {
    std::size_t step;
    double quality;
    double best;
  };

  Chain(const Annealing& settings, std::uint64_t seed);

  /// Takes steps as far as the scores are known.
  void advance(const Scores& scores);

  /// The prefixes that the next step needs. If they are fewer than `enough`, also those of the
  /// likeliest steps after it.
  std::vector<Order> wanted(const Scores& scores, std::size_t enough) const;

  std::size_t steps_taken() const { return step_; }
  std::size_t steps_left() const { return settings_.steps + settings_.greedy_steps - step_; }
  bool is_done() const { return has_started_ && steps_left() == 0; }

  const Order& best_order() const { return best_.order; }
  double best_quality() const { return best_.quality; }

  /// A few hundred evenly spaced steps, for plotting.
  const std::vector<Mark>& trace() const { return trace_; }

 private:
  struct State {
    Order order;
    double quality = 0;  ///< Minus infinity if training diverged.
  };

  /// Steps count from 1.
  Order propose(Order order, std::size_t step) const;
  bool accepts(double quality, std::size_t step) const;
  std::optional<double> quality_of(const Order& order, const Scores& scores) const;
  void leave_mark();

  Annealing settings_;
  std::uint64_t seed_;
  State current_;
  State best_;
  bool has_started_ = false;
  std::size_t step_ = 0;
  double acceptance_ = 0.5;  ///< A moving average.
  std::vector<Mark> trace_;
};

}  // namespace domsweep::jobs
