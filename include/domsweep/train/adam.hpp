#pragma once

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

/// Adam with PyTorch's defaults, no weight decay, and gradients clipped to a norm of 1.
///
/// A word that no batch has held has zero gradients and moments, so its update is exactly zero.
/// The CPU skips such rows. They are about half of a small model.
class Adam {
 public:
  /// Moves the state to the device. The first `vocabulary` rows of the layout are word vectors.
  Adam(TrainingState& state, const nn::Layout& layout, std::int64_t vocabulary,
       const nn::Device& device);

  const nn::Buffers& buffers() const { return buffers_; }

  /// Must be told of every token that has ever had a gradient.
  void note_words(Tokens tokens);

  /// Updates the state and clears the gradients. Returns their norm before clipping.
  at::Tensor step(double learning_rate);

 private:
  std::int64_t& steps_;
  nn::Buffers buffers_;
  nn::ops::AdamState rows_;
  std::vector<bool> word_is_live_;
  std::vector<std::int64_t> live_rows_;  ///< Descending, so that no sum depends on their history.
};

}  // namespace domsweep::train
