#pragma once

#include <optional>
#include <vector>

#include "domsweep/core/tokens.hpp"
#include "domsweep/nn/device.hpp"
#include "domsweep/nn/layout.hpp"
#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::train {

/// All that training changes, in fp32. Batches and dropout follow from the seed and the step, so
/// a run that takes this up again goes on exactly as if it had not stopped.
struct TrainingState {
  at::Tensor weights;
  at::Tensor first_moments;  ///< Undefined before the first step and after the last.
  at::Tensor second_moments;
  std::int64_t steps = 0;
  double epoch_loss = 0;  ///< The epoch's mean loss, with the examples to come as zero.
};

/// Adam with PyTorch's defaults, and clipped gradients.
///
/// A word that no batch has held is never touched. The CPU goes further, with lazy updates: it
/// skips a word until a batch holds it again, and then takes all its missed steps at once, to the
/// same bits.
class Adam {
 public:
  /// It trains the buffers' weights, which start as the state's. The first `vocabulary` rows of the
  /// layout are word vectors.
  Adam(TrainingState& state, const nn::Buffers& buffers, const nn::Layout& layout,
       std::int64_t vocabulary, nn::Device device, double max_gradient_norm);

  /// Brings these words up to date. Each step must be told of all its words before its first pass.
  void prepare(std::span<const Tokens> sequences);

  /// Brings every word up to date. Call it before reading the state.
  void settle();

  at::Tensor gradient_norm() const { return nn::ops::on(rows_.gradients).gradient_norm(rows_); }

  /// Weight decay. A step must follow.
  void shrink_matrices(double factor);

  /// Takes a step and clears the gradients. They and their `norm` are `loss_scale` times too large.
  void step(double learning_rate, const at::Tensor& norm, float loss_scale);

 private:
  void prepare_lazily(std::span<const Tokens> sequences);
  void add_new_words(std::span<const Tokens> sequences);
  void catch_up(std::span<const std::int64_t> words);

  TrainingState& state_;
  nn::Device device_;
  double max_gradient_norm_;
  nn::ops::AdamState rows_;
  std::vector<at::Tensor> matrices_;
  std::vector<nn::ops::AdamStep> history_;
  std::vector<std::optional<std::size_t>> steps_taken_;  ///< Of those, by each word with moments.
  at::Tensor words_;  ///< Room for all. The coming step's come first.
};

}  // namespace domsweep::train
