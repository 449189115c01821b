#pragma once

#include "domsweep/nn/encoder_model.hpp"

namespace domsweep::nn {

/// A dense layer on every token. A token whose targets are all zero takes no part in the loss.
class Tagger final : public EncoderModel {
 public:
  Tagger(const EncoderConfig& config, std::int64_t tags);

  std::int64_t columns() const override { return tags_; }
  std::int64_t rows(const BatchShape& shape) const override { return shape.tokens; }
  at::Tensor logits(const at::Tensor& weights, const Batch& batch) const override;
  void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                     const OnFinal& on_final) const override;

 private:
  ops::Dropout dropout(const Batch& batch) const;

  std::int64_t tags_;
  Linear head_;
};

}  // namespace domsweep::nn
