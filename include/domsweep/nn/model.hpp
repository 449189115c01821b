#pragma once

#include "domsweep/nn/encoder.hpp"

namespace domsweep::nn {

/// An encoder under a task's head. Logits and targets have a row per sequence, or per token.
class Model {
 public:
  virtual ~Model() = default;

  const Layout& layout() const { return layout_; }
  const EncoderConfig& config() const { return encoder_.config(); }

  virtual std::int64_t columns() const = 0;
  virtual std::int64_t rows(const BatchShape& shape) const = 0;
  virtual at::Tensor logits(const at::Tensor& weights, const Batch& batch) const = 0;

  /// Adds the cross-entropy with `targets` and its gradients to the buffers. The loss is summed,
  /// so the total of an example's targets is its weight.
  virtual void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                             const OnFinal& on_final) const = 0;

  /// The last layer's vector of each sequence's first token.
  at::Tensor first_tokens(const at::Tensor& weights, const Batch& batch) const {
    return encoder_.forward(weights, batch, Outputs::first_tokens);
  }

 protected:
  explicit Model(const EncoderConfig& config) : layout_(config.width), encoder_(layout_, config) {}

  /// The same mask serves the values and, later, their gradient.
  static at::Tensor dropped(const at::Tensor& values, const ops::Dropout& dropout) {
    at::Tensor copy = dropout.rate > 0 ? values.clone() : values;
    ops::on(copy).apply_dropout(copy, dropout);
    return copy;
  }

  Layout layout_;
  Encoder encoder_;
};

}  // namespace domsweep::nn
