#include "domsweep/nn/token_model.hpp"

namespace domsweep::nn {

TokenModel::TokenModel(const EncoderConfig& config, const Head& head)
    : EncoderModel(config),
      columns_(head.columns),
      dropout_(head.dropout),
      head_(add_dense(head.name, head.columns, head.source)) {}

at::Tensor TokenModel::logits(const Mixed& weights, const Batch& batch) const {
  return head_.forward(weights.fp32,
                       dropped_out(encoder_.forward(weights, batch, Outputs::all_tokens), batch));
}

void TokenModel::add_gradients(const Buffers& buffers, const Batch& batch,
                               const at::Tensor& targets, const OnFinal& on_final) const {
  Encoder::Tape tape;
  const at::Tensor vectors =
      dropped_out(encoder_.forward(buffers.weights, batch, Outputs::all_tokens, &tape), batch);
  const at::Tensor gradient =
      add_loss(buffers, batch, head_.forward(buffers.weights.fp32, vectors), targets);
  encoder_.backward(buffers, batch, std::move(tape),
                    dropped_out(head_.backward(buffers, vectors, gradient), batch), on_final);
}

}  // namespace domsweep::nn
