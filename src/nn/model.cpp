#include "domsweep/nn/model.hpp"

#include <ATen/ops/cat.h>

namespace domsweep::nn {

at::Tensor Model::sampled_logits(const Mixed& weights, const Batch& batch,
                                 std::span<const std::uint64_t> seeds) const {
  std::vector<at::Tensor> passes;
  passes.reserve(seeds.size());
  for (const std::uint64_t seed : seeds)
    passes.push_back(logits(weights, batch.with_common_noise(seed)));
  return at::cat(passes, 1);
}

at::Tensor Model::add_cross_entropy(const Buffers& buffers, const at::Tensor& logits,
                                    const at::Tensor& targets) {
  const at::Tensor log_probabilities = logits.log_softmax(1);
  buffers.loss().sub_(log_probabilities.mul(targets).sum());
  return log_probabilities.exp().mul_(targets.sum(1, true)).sub_(targets);
}

}  // namespace domsweep::nn
