#include "domsweep/nn/span_finder.hpp"

#include <ATen/ops/arange.h>

namespace domsweep::nn {
namespace {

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

at::Tensor SpanFinder::add_loss(const Buffers& buffers, const Batch& batch,
                                const at::Tensor& logits, const at::Tensor& targets) const {
  const ops::Spans& spans = batch.all_tokens.spans;
  const at::Tensor log_probabilities = log_softmax_by_sequence(logits, spans);
  buffers.loss().sub_(log_probabilities.mul(targets).sum());

  const at::Tensor totals =
      targets.new_zeros({batch.starts.size(0), 2}).index_add_(0, spans.owners, targets);
  return log_probabilities.exp().mul_(totals.index_select(0, spans.owners)).sub_(targets);
}

}  // namespace domsweep::nn
