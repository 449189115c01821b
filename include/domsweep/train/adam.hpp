#pragma once

#include <cstdint>
#include <vector>

#include "domsweep/core/tokens.hpp"
#include "domsweep/nn/layout.hpp"
#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::train {

/// Adam with PyTorch's defaults, no weight decay, and gradients clipped to a norm of 1.
///
/// A word that no batch has held has zero gradients and moments, so its update is exactly zero.
/// Such rows are skipped. They are about half of a small model.
class Adam {
 public:
  /// The first `vocabulary` rows of the layout are the word vectors.
  Adam(const at::Tensor& weights, const nn::Layout& layout, std::int64_t vocabulary);

  const nn::Buffers& buffers() const { return buffers_; }

  /// Must be told of every token whose gradient was added.
  void note_words(Tokens tokens);

  /// Updates the weights and clears the gradients. Returns their norm before clipping.
  double step(double learning_rate);

 private:
  nn::Buffers buffers_;
  nn::ops::AdamState state_;
  std::vector<bool> word_is_live_;
  std::vector<std::int64_t> live_rows_;
  std::int64_t steps_ = 0;
};

}  // namespace domsweep::train
