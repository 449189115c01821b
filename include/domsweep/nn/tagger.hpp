#pragma once

#include "domsweep/nn/token_model.hpp"

namespace domsweep::nn {

/// A softmax over each token's tags. A token whose targets are all zero takes no part in the loss.
class Tagger final : public TokenModel {
 public:
  Tagger(const EncoderConfig& config, std::int64_t tags)
      : TokenModel(config, {"tagger", tags, Layout::Source::fresh,
                            config.traits().head == HeadStyle::distilbert ? config.hidden_dropout
                                                                          : config.head_dropout}) {}

 private:
  at::Tensor add_loss(const Buffers& buffers, const Batch& /*batch*/, const at::Tensor& logits,
                      const at::Tensor& targets) const override {
    return add_cross_entropy(buffers, logits, targets);
  }
};

}  // namespace domsweep::nn
