#include "domsweep/nn/classifier.hpp"

#include <ATen/ops/tanh_backward.h>

#include <utility>

namespace domsweep::nn {
namespace {

Linear fresh_head(Layout& layout, std::int64_t width, std::int64_t classes) {
  layout.end_pretrained();
  return {layout, {"classifier"}, width, classes};
}

}  // namespace

Classifier::Classifier(const EncoderConfig& config, std::int64_t classes)
    : layout_(config.width),
      classes_(classes),
      encoder_(layout_, config),
      pooler_(layout_, {"pooler.dense"}, config.width, config.width),
      head_(fresh_head(layout_, config.width, classes)) {}

Classifier::HeadTape Classifier::run_head(const at::Tensor& weights, const Batch& batch,
                                          const at::Tensor& first) const {
  HeadTape tape{.pooled = pooler_.forward(weights, first).tanh_(),
                .dropout = batch.first_tokens.dropout(dropout_site::head, config().head_dropout)};
  tape.dropped = tape.pooled.clone();
  ops::on(first).apply_dropout(tape.dropped, tape.dropout);
  tape.logits = head_.forward(weights, tape.dropped);
  return tape;
}

at::Tensor Classifier::logits(const at::Tensor& weights, const Batch& batch) const {
  return run_head(weights, batch, encoder_.forward(weights, batch, Outputs::first_tokens)).logits;
}

void Classifier::add_gradients(const Buffers& buffers, const Batch& batch,
                               const at::Tensor& targets, const OnFinal& on_final) const {
  Encoder::Tape tape;
  const at::Tensor first = encoder_.forward(buffers.weights, batch, Outputs::first_tokens, &tape);
  const HeadTape head = run_head(buffers.weights, batch, first);
  const at::Tensor log_probabilities = head.logits.log_softmax(1, at::kFloat);
  buffers.loss().sub_(log_probabilities.mul(targets).sum());

  at::Tensor gradient = log_probabilities.exp().mul_(targets.sum(1, true)).sub_(targets);
  gradient = head_.backward(buffers, head.dropped, gradient.to(first.scalar_type()));
  ops::on(first).apply_dropout(gradient, head.dropout);
  gradient = pooler_.backward(buffers, first, at::tanh_backward(gradient, head.pooled));
  encoder_.backward(buffers, batch, std::move(tape), std::move(gradient), on_final);
}

}  // namespace domsweep::nn
