#include "domsweep/train/fine_tune.hpp"

#include <ATen/ops/scalar_tensor.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "domsweep/core/activity.hpp"
#include "domsweep/core/random.hpp"

namespace domsweep::train {
namespace {

/// Looking at the loss makes the host wait for the device.
constexpr std::size_t steps_between_looks = 32;

class BestEpoch {
 public:
  /// Returns whether training should go on.
  bool consider(const TrainingState& state, const EarlyStopping& stopping) {
    constexpr double perfect = 100;
    ++waited_;
    if (const double score = stopping.score(); score > score_) {
      kept = {.weights = kept.weights.defined() ? kept.weights.copy_(state.weights)
                                                : state.weights.clone(),
              .steps = state.steps,
              .epoch_loss = state.epoch_loss};
      score_ = score;
      waited_ = 0;
    }
    return waited_ < stopping.patience && score_ < perfect;
  }

  TrainingState kept;

 private:
  double score_ = -1;
  std::size_t waited_ = 0;
};

double rate_at(std::size_t step, std::size_t total_steps, const Schedule& schedule) {
  if (schedule.stopping) return schedule.learning_rate;
  const auto now = static_cast<double>(step);
  const auto all = static_cast<double>(total_steps);
  const double rising = std::min(std::ceil(schedule.warmup * all), all - 1);
  return schedule.learning_rate * (now < rising ? now / rising : (all - now) / (all - rising));
}

}  // namespace

void fine_tune(const nn::Model& model, TrainingState& state, const Examples& examples,
               const Schedule& schedule, std::uint64_t seed, const Compute& compute) {
  const std::size_t count = examples.sequences.size();
  const std::size_t batch_size = schedule.examples_per_step;
  const std::size_t epoch_steps = (count + batch_size - 1) / batch_size;
  const std::size_t total_steps = schedule.epochs * epoch_steps;
  const auto& stopping = schedule.stopping;

  Trainer trainer(model, state, examples, seed, compute,
                  stopping ? std::numeric_limits<double>::infinity() : 1);
  at::Tensor loss = at::scalar_tensor(state.epoch_loss, compute.device.fp32());
  BestEpoch best;
  std::vector<std::size_t> order;
  Activity activity("training step", total_steps, state.steps);
  for (std::size_t step = state.steps; step < total_steps; ++step, activity.advance(1)) {
    const std::size_t first = step % epoch_steps * batch_size;
    if (first == 0 || order.empty()) {
      order = Random("batch order", seed, step / epoch_steps).permutation(count);
      if (stopping) std::ranges::sort(order);
    }
    const auto batch = std::span(order).subspan(first, std::min(batch_size, count - first));
    try {
      const at::Tensor batch_loss =
          trainer.step(batch, rate_at(step, total_steps, schedule), schedule.weight_decay);
      // Times zero, and not set to zero, so that a NaN stays until it is seen.
      loss.mul_(first == 0 ? 0 : 1)
          .add_(batch_loss, static_cast<double>(batch.size()) / static_cast<double>(count));
    } catch (const Stopped&) {
      trainer.settle();
      state.epoch_loss = loss.item<double>();
      throw;
    }

    const bool is_scored = stopping && (step + 1) % epoch_steps == 0;
    if (!is_scored && (step + 1) % steps_between_looks != 0 && step + 1 != total_steps) continue;
    state.epoch_loss = loss.item<double>();
    require_finite(state.epoch_loss, state.steps);
    if (!is_scored) continue;
    trainer.settle();
    if (!best.consider(state, *stopping)) break;
  }
  trainer.settle();
  state =
      stopping ? best.kept : TrainingState{state.weights, {}, {}, state.steps, state.epoch_loss};
}

}  // namespace domsweep::train
