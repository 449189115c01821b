#include "domsweep/nn/span_finder.hpp"

#include <ATen/ops/arange.h>

namespace domsweep::nn {
namespace {

Linear make_head(Layout& layout, std::int64_t width) {
  layout.take_from(Layout::Source::checkpoint_if_there);
  return {layout, {"qa_outputs"}, width, 2};
}

/// Through a padded copy, which with two columns costs next to nothing.
at::Tensor log_softmax_by_sequence(const at::Tensor& logits, const ops::Spans& spans) {
  const std::int64_t sequences = spans.offsets.size(0) - 1;
  const at::Tensor places = at::arange(logits.size(0), logits.options().dtype(at::kLong))
                                .sub_(spans.offsets.index_select(0, spans.owners))
                                .add_(spans.owners, spans.longest);
  return logits.new_full({sequences * spans.longest, 2}, -std::numeric_limits<float>::infinity())
      .index_copy_(0, places, logits)
      .view({sequences, spans.longest, 2})
      .log_softmax(1)
      .view({-1, 2})
      .index_select(0, places);
}

}  // namespace

SpanFinder::SpanFinder(const EncoderConfig& config)
    : EncoderModel(config), head_(make_head(layout_, config.width)) {}

at::Tensor SpanFinder::logits(const at::Tensor& weights, const Batch& batch) const {
  return head_.forward(
      weights, dropped(encoder_.forward(weights, batch, Outputs::all_tokens), dropout(batch)));
}

void SpanFinder::add_gradients(const Buffers& buffers, const Batch& batch,
                               const at::Tensor& targets, const OnFinal& on_final) const {
  Encoder::Tape tape;
  const ops::Spans& spans = batch.all_tokens.spans;
  const at::Tensor vectors =
      dropped(encoder_.forward(buffers.weights, batch, Outputs::all_tokens, &tape), dropout(batch));
  const at::Tensor log_probabilities =
      log_softmax_by_sequence(head_.forward(buffers.weights, vectors).to(at::kFloat), spans);
  buffers.loss().sub_(log_probabilities.mul(targets).sum());

  const at::Tensor totals =
      targets.new_zeros({batch.starts.size(0), 2}).index_add_(0, spans.owners, targets);
  at::Tensor gradient =
      log_probabilities.exp().mul_(totals.index_select(0, spans.owners)).sub_(targets);
  gradient =
      dropped(head_.backward(buffers, vectors, gradient.to(vectors.scalar_type())), dropout(batch));
  encoder_.backward(buffers, batch, std::move(tape), std::move(gradient), on_final);
}

}  // namespace domsweep::nn
