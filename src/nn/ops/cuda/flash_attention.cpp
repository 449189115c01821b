#include <ATen/ops/_flash_attention_forward.h>

#include "cuda_kernels.hpp"

namespace domsweep::nn::ops::cuda {

/// It would draw dropout by a row's place in the batch, and our masks must not depend on that. On
/// short texts its tiles are mostly empty.
bool suits_flash(const Attention& attention) {
  return attention.dropout.rate == 0 && !attention.bias.defined() &&
         attention.query_spans.longest > 128 && attention.head_width() % 8 == 0;
}

Attended flash_attend(const Attention& attention) {
  const at::Tensor keys_values =
      attention.inputs.keys_values.unflatten(1, {2, attention.heads, -1});
  const auto [context, log_sums, noise_state, unused, debug_mask] = at::_flash_attention_forward(
      attention.inputs.queries.unflatten(1, {attention.heads, -1}), keys_values.select(1, 0),
      keys_values.select(1, 1), attention.query_spans.offsets, attention.key_spans.offsets,
      attention.query_spans.longest, attention.key_spans.longest, /*dropout_p=*/0,
      /*is_causal=*/false, /*return_debug_mask=*/false);
  return {.context = context.flatten(1), .log_sums = log_sums};
}

}  // namespace domsweep::nn::ops::cuda
