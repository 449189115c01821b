#include "domsweep/nn/token_model.hpp"

namespace domsweep::nn {

TokenModel::TokenModel(const EncoderConfig& config, const Head& head)
    : LinearHeadModel(config, head), dropout_(head.dropout) {
  if (config.traits().head == HeadStyle::modernbert) pooler_.emplace(layout_, config);
}

at::Tensor TokenModel::features(const Mixed& weights, const Batch& batch) const {
  const at::Tensor tokens = encoder_.forward(weights, batch, Outputs::all_tokens);
  return dropped_out(pooler_ ? pooler_->forward(weights.fp32, tokens).output : tokens, batch);
}

void TokenModel::add_gradients(const Buffers& buffers, const Batch& batch,
                               const at::Tensor& targets, const OnFinal& on_final) const {
  Encoder::Tape tape;
  Pooler::Tape pooled{.output =
                          encoder_.forward(buffers.weights, batch, Outputs::all_tokens, &tape)};
  if (pooler_) pooled = pooler_->forward(buffers.weights.fp32, pooled.output);
  const at::Tensor vectors = dropped_out(pooled.output, batch);
  at::Tensor gradient =
      add_loss(buffers, batch, head().forward(buffers.weights.fp32, vectors), targets);
  gradient = dropped_out(head().backward(buffers, vectors, gradient), batch);
  if (pooler_) gradient = pooler_->backward(buffers, pooled, gradient);
  encoder_.backward(buffers, batch, std::move(tape), std::move(gradient), on_final);
}

}  // namespace domsweep::nn
