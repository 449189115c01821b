#include "domsweep/train/early_stopping.hpp"

#include <ATen/ops/zeros.h>

#include <limits>
#include <numeric>

namespace domsweep::train {

void train_to_best(const nn::Model& model, TrainingState& state, const Examples& examples,
                   const Schedule& schedule, const EarlyStopping& stopping, std::uint64_t seed,
                   const Compute& compute) {
  constexpr double perfect = 100;
  std::vector<std::size_t> order(examples.sequences.size());
  std::iota(order.begin(), order.end(), 0);

  Trainer trainer(model, state, examples, seed, compute, std::numeric_limits<double>::infinity());
  TrainingState best{state.weights.new_empty(state.weights.sizes())};
  double best_score = -1;

  for (std::size_t epoch = 0, waited = 0;
       epoch < schedule.epochs && waited < stopping.patience && best_score < perfect; ++epoch) {
    const at::Tensor loss = at::zeros({}, compute.device.fp32());
    for (std::span<const std::size_t> left = order; !left.empty();) {
      const auto batch = left.first(std::min(left.size(), schedule.examples_per_step));
      loss.add_(trainer.step(batch, schedule.learning_rate), std::ssize(batch));
      left = left.subspan(batch.size());
    }
    trainer.settle();
    const double mean_loss = loss.item<double>() / static_cast<double>(order.size());
    require_finite(mean_loss, state.steps);

    ++waited;
    if (const double score = stopping.score(); score > best_score) {
      best = {.weights = best.weights.copy_(state.weights),
              .steps = state.steps,
              .epoch_loss = mean_loss};
      best_score = score;
      waited = 0;
    }
  }
  state = best;
}

}  // namespace domsweep::train
