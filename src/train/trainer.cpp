#include "domsweep/train/trainer.hpp"

#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>

#include "domsweep/core/random.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/train/passes.hpp"

namespace domsweep::train {

Trainer::Trainer(const nn::Classifier& model, const at::Tensor& weights, const Examples& examples,
                 std::uint64_t seed)
    : model_(model),
      examples_(examples),
      adam_(weights, model.layout(), model.config().vocabulary),
      seed_(seed) {}

double Trainer::add_gradients(std::span<const std::size_t> batch) {
  std::vector<Tokens> sequences;
  std::vector<std::uint64_t> noise_seeds;
  const at::Tensor targets = at::zeros({std::ssize(batch), model_.classes()});
  auto target_rows = targets.accessor<float, 2>();
  for (const std::size_t example : batch) {
    target_rows[std::ssize(sequences)][examples_.labels[example]] =
        1 / static_cast<float>(batch.size());
    sequences.push_back(examples_.sequences[example]);
    noise_seeds.push_back(digest_of(seed_, steps_, example).low);
    adam_.note_words(sequences.back());
  }

  const at::Tensor loss = at::zeros({});
  for (const auto [first, count] : split_into_passes(sequences)) {
    throw_if_stop_requested();
    const nn::Batch packed{std::span(sequences).subspan(first, count),
                           std::span(noise_seeds).subspan(first, count)};
    loss.add_(model_.add_gradients(
        adam_.buffers(), packed,
        targets.narrow(0, static_cast<std::int64_t>(first), static_cast<std::int64_t>(count))));
  }
  return loss.item<double>();
}

double Trainer::step(std::span<const std::size_t> batch, double learning_rate) {
  const double loss = add_gradients(batch);
  const double norm = adam_.step(learning_rate);
  ++steps_;
  if (!std::isfinite(loss) || !std::isfinite(norm)) {
    throw Diverged(
        "training diverged at step {}: the loss or its gradient is NaN or infinite; "
        "lower train.learning_rate",
        steps_);
  }
  return loss;
}

double fine_tune(const nn::Classifier& model, const at::Tensor& weights, const Examples& examples,
                 const Schedule& schedule, std::uint64_t seed) {
  const std::size_t count = examples.sequences.size();
  const std::size_t batch_size = schedule.examples_per_step;
  const std::size_t total_steps = schedule.epochs * ((count + batch_size - 1) / batch_size);
  Trainer trainer(model, weights, examples, seed);
  std::size_t steps_left = total_steps;
  double epoch_loss = 0;
  for (std::size_t epoch = 0; epoch < schedule.epochs; ++epoch) {
    const std::vector<std::size_t> order = Random("batch order", seed, epoch).permutation(count);
    epoch_loss = 0;
    for (std::size_t first = 0; first < count; first += batch_size, --steps_left) {
      const auto batch = std::span(order).subspan(first, std::min(batch_size, count - first));
      const double decay = static_cast<double>(steps_left) / static_cast<double>(total_steps);
      epoch_loss +=
          trainer.step(batch, schedule.learning_rate * decay) * static_cast<double>(batch.size());
    }
  }
  return epoch_loss / static_cast<double>(count);
}

}  // namespace domsweep::train
