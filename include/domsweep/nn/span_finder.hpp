#pragma once

#include "domsweep/nn/encoder_model.hpp"

namespace domsweep::nn {

/// Two logits a token: that an answer starts there, and that it ends there. Each has its softmax
/// over the sequence. A checkpoint's own head is used if it has one.
class SpanFinder final : public EncoderModel {
 public:
  explicit SpanFinder(const EncoderConfig& config);

  std::int64_t columns() const override { return 2; }
  std::int64_t rows(const BatchShape& shape) const override { return shape.tokens; }
  at::Tensor logits(const at::Tensor& weights, const Batch& batch) const override;
  void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                     const OnFinal& on_final) const override;

 private:
  ops::Dropout dropout(const Batch& batch) const {
    return batch.all_tokens.dropout(dropout_site::head, config().span_dropout);
  }

  Linear head_;
};

}  // namespace domsweep::nn
