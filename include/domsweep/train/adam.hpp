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
  double epoch_loss = 0;  ///< The mean over the current epoch, with its examples to come as zero.
};

/// Adam with PyTorch's defaults, no weight decay, and clipped gradients.
///
/// A word that is not in the batch has no gradient, so its update can wait until it is needed. The
/// CPU then takes all the steps that it missed at once, to the same bits, and passes over its
/// memory once. A word that no batch has held is never touched.
class Adam {
 public:
  /// Moves the state to the device. The first `vocabulary` rows of the layout are word vectors.
  Adam(TrainingState& state, const nn::Layout& layout, std::int64_t vocabulary,
       const nn::Device& device, double max_gradient_norm = 1);

  const nn::Buffers& buffers() const { return buffers_; }

  /// Brings these words up to date. Each step must be told of all its words before its first pass.
  void prepare(std::span<const Tokens> sequences);

  /// Brings all up to date. The state is whole only after this.
  void settle();

  /// Updates the state and clears the gradients. Returns their norm before clipping.
  at::Tensor step(double learning_rate);

 private:
  void catch_up(std::span<const std::int64_t> words);

  std::int64_t& steps_;
  double max_gradient_norm_;
  nn::Buffers buffers_;
  nn::ops::AdamState rows_;
  std::vector<nn::ops::AdamStep> history_;
  std::vector<std::optional<std::size_t>> steps_taken_;  ///< Of those, by each word with moments.
  std::vector<std::int64_t> words_;                      ///< Of the coming step, in order.
};

}  // namespace domsweep::train
