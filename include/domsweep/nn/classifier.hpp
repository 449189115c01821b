#pragma once

#include "domsweep/nn/encoder.hpp"

namespace domsweep::nn {

/// BERT, its pooler, and a linear layer over the classes.
class Classifier {
 public:
  Classifier(const EncoderConfig& config, std::int64_t classes);

  const Layout& layout() const { return layout_; }
  const EncoderConfig& config() const { return encoder_.config(); }
  std::int64_t classes() const { return classes_; }

  /// [sequences, classes]
  at::Tensor logits(const at::Tensor& weights, const Batch& batch) const;

  /// Adds the cross-entropy with `targets` [sequences, classes] and its gradients to the buffers.
  /// The loss is summed, so the total of a row of targets is that example's weight.
  void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                     const OnFinal& on_final) const;

 private:
  struct HeadTape {
    at::Tensor pooled;
    ops::Dropout dropout;
    at::Tensor dropped;
    at::Tensor logits;
  };

  HeadTape run_head(const at::Tensor& weights, const Batch& batch, const at::Tensor& first) const;

  Layout layout_;
  std::int64_t classes_;
  Encoder encoder_;
  Linear pooler_;
  Linear head_;
};

}  // namespace domsweep::nn
