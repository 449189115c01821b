#include "domsweep/train/fine_tune.hpp"

#include <ATen/ops/scalar_tensor.h>

#include "domsweep/core/random.hpp"

namespace domsweep::train {
namespace {

/// Looking at the loss makes the host wait for the device.
constexpr std::size_t steps_between_looks = 32;

}  // namespace

void fine_tune(const nn::Model& model, TrainingState& state, const Examples& examples,
               const Schedule& schedule, std::uint64_t seed, const Compute& compute) {
  const std::size_t count = examples.sequences.size();
  const std::size_t batch_size = schedule.examples_per_step;
  const std::size_t epoch_steps = (count + batch_size - 1) / batch_size;
  const std::size_t total_steps = schedule.epochs * epoch_steps;

  Trainer trainer(model, state, examples, seed, compute);
  at::Tensor loss = at::scalar_tensor(state.epoch_loss, compute.device.fp32());
  std::vector<std::size_t> order;
  for (std::size_t step = state.steps; step < total_steps; ++step) {
    const std::size_t first = step % epoch_steps * batch_size;
    if (first == 0 || order.empty()) {
      order = Random("batch order", seed, step / epoch_steps).permutation(count);
    }
    const auto batch = std::span(order).subspan(first, std::min(batch_size, count - first));
    const double decay = static_cast<double>(total_steps - step) / static_cast<double>(total_steps);
    try {
      const at::Tensor batch_loss = trainer.step(batch, schedule.learning_rate * decay);
      // Times zero, and not set to zero, so that a NaN stays until it is seen.
      loss.mul_(first == 0 ? 0 : 1)
          .add_(batch_loss, static_cast<double>(batch.size()) / static_cast<double>(count));
    } catch (const Stopped&) {
      trainer.settle();
      state.epoch_loss = loss.item<double>();
      throw;
    }

    if ((step + 1) % steps_between_looks != 0 && step + 1 != total_steps) continue;
    state.epoch_loss = loss.item<double>();
    require_finite(state.epoch_loss, state.steps);
  }
  trainer.settle();
  state.first_moments.reset();
  state.second_moments.reset();
}

}  // namespace domsweep::train
