#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <ATen/ops/_flash_attention_backward.h>
#include <ATen/ops/_flash_attention_forward.h>
#include <ATen/ops/stack.h>

#include "cuda_kernels.hpp"

namespace domsweep::nn::ops::cuda {
namespace {

/// Views of [rows, heads, head width].
struct ByHead {
  explicit ByHead(const Attention& attention)
      : queries(attention.queries.unflatten(1, {attention.heads, -1})),
        keys(attention.keys_values.unflatten(1, {2, attention.heads, -1}).select(1, 0)),
        values(attention.keys_values.unflatten(1, {2, attention.heads, -1}).select(1, 1)) {}

  at::Tensor queries;
  at::Tensor keys;
  at::Tensor values;
};

}  // namespace

Attended flash_attend(const Attention& attention) {
  const ByHead split(attention);
  const auto [context, log_sums, noise_state, unused, debug_mask] = at::_flash_attention_forward(
      split.queries, split.keys, split.values, attention.query_spans.offsets,
      attention.key_spans.offsets, attention.query_spans.longest, attention.key_spans.longest,
      attention.dropout.rate, /*is_causal=*/false, /*return_debug_mask=*/false);
  return {.context = context.flatten(1), .kept = {log_sums, noise_state, unused}};
}

AttentionGradients flash_attend_backward(const Attention& attention, const Attended& forward,
                                         const at::Tensor& gradient) {
  const ByHead split(attention);
  const auto [queries, keys, values] = at::_flash_attention_backward(
      gradient.view_as(split.queries), split.queries, split.keys, split.values,
      forward.context.view_as(split.queries), forward.kept[0], attention.query_spans.offsets,
      attention.key_spans.offsets, attention.query_spans.longest, attention.key_spans.longest,
      attention.dropout.rate, /*is_causal=*/false, forward.kept[1], forward.kept[2]);
  return {.queries = queries.flatten(1), .keys_values = at::stack({keys, values}, 1).flatten(1)};
}

void seed_flash_dropout(std::uint64_t seed) {
  at::Generator generator = at::cuda::detail::getDefaultCUDAGenerator();
  generator.set_current_seed(seed);
}

}  // namespace domsweep::nn::ops::cuda
