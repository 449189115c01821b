#pragma once

#include "domsweep/nn/token_model.hpp"

namespace domsweep::nn {

/// Two logits a token: that an answer starts there, and that it ends there. Each has its softmax
/// over the sequence. A checkpoint's own head is used if it has one.
class SpanFinder final : public TokenModel {
 public:
  explicit SpanFinder(const EncoderConfig& config)
      : TokenModel(config, {config.head.was_saved_for_spans ? "classifier" : "qa_outputs", 2,
                            Layout::Source::checkpoint_if_there, config.span_dropout}) {}

 private:
  at::Tensor add_loss(const Buffers& buffers, const Batch& batch, const at::Tensor& logits,
                      const at::Tensor& targets) const override;
};

}  // namespace domsweep::nn
