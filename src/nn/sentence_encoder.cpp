#include "domsweep/nn/sentence_encoder.hpp"

#include <ATen/ops/segment_reduce.h>

namespace domsweep::nn {

at::Tensor SentenceEncoder::embed(const Mixed& weights, const Batch& batch) const {
  at::Tensor vectors =
      encoder_.forward(weights, batch, pooling_.mean ? Outputs::all_tokens : Outputs::first_tokens);
  if (pooling_.mean) {
    vectors = at::segment_reduce(vectors, "mean", {}, {}, batch.all_tokens.spans.offsets);
  }
  if (pooling_.unit_length) vectors.div_(vectors.norm(2, 1, true).clamp_min_(1e-12));
  return vectors;
}

}  // namespace domsweep::nn
