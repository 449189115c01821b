#include "domsweep/nn/model.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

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
                                    const at::Tensor& targets, Loss loss) {
  if (loss == Loss::sigmoid) {
    // A softmax over the logit and zero.
    const at::Tensor logit_pairs = at::stack({logits, logits.new_zeros(logits.sizes())}, 2);
    const at::Tensor target_pairs = at::stack({targets, targets.neg()}, 2).relu_();
    return add_cross_entropy(buffers, logit_pairs.view({-1, 2}), target_pairs.view({-1, 2}))
        .select(1, 0)
        .contiguous()
        .view(logits.sizes());
  }
  const at::Tensor log_probabilities = logits.log_softmax(1);
  buffers.loss().sub_(log_probabilities.mul(targets).sum());
  return log_probabilities.exp().mul_(targets.sum(1, true)).sub_(targets);
}

}  // namespace domsweep::nn
