#include "domsweep/nn/tagger.hpp"

namespace domsweep::nn {
namespace {

Linear make_head(Layout& layout, std::int64_t width, std::int64_t tags) {
  layout.take_from(Layout::Source::fresh);
  return {layout, {"tagger"}, width, tags};
}

}  // namespace

Tagger::Tagger(const EncoderConfig& config, std::int64_t tags)
    : EncoderModel(config), tags_(tags), head_(make_head(layout_, config.width, tags)) {}

ops::Dropout Tagger::dropout(const Batch& batch) const {
  const bool distilled = config().architecture == Architecture::distilbert;
  return batch.all_tokens.dropout(dropout_site::head,
                                  distilled ? config().hidden_dropout : config().head_dropout);
}

at::Tensor Tagger::logits(const at::Tensor& weights, const Batch& batch) const {
  return head_.forward(
      weights, dropped(encoder_.forward(weights, batch, Outputs::all_tokens), dropout(batch)));
}

void Tagger::add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                           const OnFinal& on_final) const {
  Encoder::Tape tape;
  const at::Tensor vectors =
      dropped(encoder_.forward(buffers.weights, batch, Outputs::all_tokens, &tape), dropout(batch));
  const at::Tensor gradient =
      add_cross_entropy(buffers, head_.forward(buffers.weights, vectors), targets);
  encoder_.backward(buffers, batch, std::move(tape),
                    dropped(head_.backward(buffers, vectors, gradient), dropout(batch)), on_final);
}

}  // namespace domsweep::nn
