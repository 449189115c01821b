#include "domsweep/nn/token_model.hpp"

namespace domsweep::nn {

TokenModel::TokenModel(const EncoderConfig& config, const Head& head)
    : LinearHeadModel(config, head), dropout_(head.dropout) {}

at::Tensor TokenModel::features(const Mixed& weights, const Batch& batch) const {
  return dropped_out(encoder_.forward(weights, batch, Outputs::all_tokens), batch);
}

void TokenModel::add_gradients(const Buffers& buffers, const Batch& batch,
                               const at::Tensor& targets, const OnFinal& on_final) const {
  Encoder::Tape tape;
  const at::Tensor vectors =
      dropped_out(encoder_.forward(buffers.weights, batch, Outputs::all_tokens, &tape), batch);
  const at::Tensor gradient =
      add_loss(buffers, batch, head().forward(buffers.weights.fp32, vectors), targets);
  encoder_.backward(buffers, batch, std::move(tape),
                    dropped_out(head().backward(buffers, vectors, gradient), batch), on_final);
}

}  // namespace domsweep::nn
