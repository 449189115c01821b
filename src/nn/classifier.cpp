#include "domsweep/nn/classifier.hpp"

#include <ATen/ops/tanh_backward.h>

#include <utility>

namespace domsweep::nn {
namespace {

/// Only BERT's was pretrained, and a masked language model is saved without it.
Layout::Source source_of_pooler(const EncoderConfig& config) {
  return config.architecture == Architecture::bert ? Layout::Source::checkpoint_if_there
                                                   : Layout::Source::fresh;
}

}  // namespace

Classifier::Classifier(const EncoderConfig& config, std::int64_t classes)
    : EncoderModel(config),
      classes_(classes),
      pooler_(add_dense("pooler.dense", config.width, source_of_pooler(config))),
      head_(add_dense("classifier", classes, Layout::Source::fresh)) {}

Classifier::HeadTape Classifier::run_head(const Mixed& weights, const Batch& batch,
                                          const at::Tensor& first) const {
  const float rate = config().head_dropout;
  const bool drops_input = config().architecture == Architecture::roberta;
  HeadTape tape{
      .input_dropout = batch.first_tokens.dropout(dropout_site::head_input, drops_input ? rate : 0),
      .pooled_dropout = batch.first_tokens.dropout(dropout_site::head, rate)};
  tape.input = dropped(first, tape.input_dropout);
  tape.pooled = pooler_.forward(weights.fp32, tape.input);
  tape.kept = dropped(uses_relu() ? tape.pooled.relu_() : tape.pooled.tanh_(), tape.pooled_dropout);
  tape.logits = head_.forward(weights.fp32, tape.kept);
  return tape;
}

at::Tensor Classifier::logits(const Mixed& weights, const Batch& batch) const {
  return run_head(weights, batch, embed(weights, batch)).logits;
}

void Classifier::add_gradients(const Buffers& buffers, const Batch& batch,
                               const at::Tensor& targets, const OnFinal& on_final) const {
  Encoder::Tape tape;
  const at::Tensor first = encoder_.forward(buffers.weights, batch, Outputs::first_tokens, &tape);
  const HeadTape head = run_head(buffers.weights, batch, first);
  at::Tensor gradient = add_cross_entropy(buffers, head.logits, targets);
  gradient = dropped(head_.backward(buffers, head.kept, gradient), head.pooled_dropout);
  gradient =
      uses_relu() ? gradient.mul_(head.pooled.gt(0)) : at::tanh_backward(gradient, head.pooled);
  gradient = dropped(pooler_.backward(buffers, head.input, gradient), head.input_dropout);
  encoder_.backward(buffers, batch, std::move(tape), std::move(gradient), on_final);
}

}  // namespace domsweep::nn
