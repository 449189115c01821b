#include "domsweep/nn/classifier.hpp"

#include <utility>

namespace domsweep::nn {

Classifier::Classifier(const EncoderConfig& config, std::int64_t classes, Loss loss)
    : EncoderModel(config),
      classes_(classes),
      loss_(loss),
      pooling_(config.head.pools_mean ? TokenPooling{.has_mean = true, .first_share = 0}
                                      : TokenPooling{}),
      pooler_(layout_, config),
      head_(add_dense("classifier", classes, Layout::Source::fresh)) {}

Classifier::HeadTape Classifier::run_head(const Mixed& weights, const Batch& batch,
                                          const at::Tensor& tokens) const {
  const float rate = config().head_dropout;
  const bool drops_input = config().traits().head == HeadStyle::roberta;
  HeadTape tape{
      .input_dropout = batch.first_tokens.dropout(dropout_site::head_input, drops_input ? rate : 0),
      .pooled_dropout = batch.first_tokens.dropout(dropout_site::head, rate)};
  tape.pooled =
      pooler_.forward(weights.fp32, dropped(pooling_.forward(tokens, batch), tape.input_dropout));
  tape.kept = dropped(tape.pooled.output, tape.pooled_dropout);
  tape.logits = head_.forward(weights.fp32, tape.kept);
  return tape;
}

at::Tensor Classifier::logits(const Mixed& weights, const Batch& batch) const {
  return run_head(weights, batch, encoder_.forward(weights, batch, pooling_.outputs())).logits;
}

void Classifier::add_gradients(const Buffers& buffers, const Batch& batch,
                               const at::Tensor& targets, const OnFinal& on_final) const {
  Encoder::Tape tape;
  const HeadTape head = run_head(
      buffers.weights, batch, encoder_.forward(buffers.weights, batch, pooling_.outputs(), &tape));
  at::Tensor gradient = add_cross_entropy(buffers, head.logits, targets, loss_);
  gradient = dropped(head_.backward(buffers, head.kept, gradient), head.pooled_dropout);
  gradient = dropped(pooler_.backward(buffers, head.pooled, gradient), head.input_dropout);
  encoder_.backward(buffers, batch, std::move(tape), pooling_.backward(gradient, batch), on_final);
}

}  // namespace domsweep::nn
