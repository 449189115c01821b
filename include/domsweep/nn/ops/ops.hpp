#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

/// The fused operations that ATen lacks, each beside its gradient. All tensors are contiguous, and
/// activations are [tokens, width] in fp32. Sums run in an order that the threads do not change.
namespace domsweep::nn::ops {

/// Sets this process's threads, and how it reuses memory. Call once, before any other operation.
void configure_cpu(int threads);

/// A dropout mask, as a function of (row key, site, column). Nothing is stored, so the backward
/// pass draws the same mask again, and an example's mask does not depend on its batch.
struct Dropout {
  at::Tensor row_keys;  ///< int32 [rows]. Unused when the rate is 0.
  std::uint32_t site = 0;
  float rate = 0;
};

/// In place. It is linear, so it is its own backward pass.
void apply_dropout(const at::Tensor& values, const Dropout& dropout);

/// result = left x right + addend. The factors may be transposed views. The addend may be one
/// row, the result itself, or undefined.
void multiply(const at::Tensor& result, const at::Tensor& left, const at::Tensor& right,
              const at::Tensor& addend);

at::Tensor gelu(const at::Tensor& input);

/// Turns the output's `gradient` into the input's, and `input` into gelu(input): the next layer's
/// weight gradient needs that, and computing it here is cheaper than keeping it.
void gelu_backward(const at::Tensor& input, const at::Tensor& gradient);

/// A LayerNorm's parameters, or their gradients.
struct Affine {
  at::Tensor scale;
  at::Tensor shift;
};

struct Normalized {
  at::Tensor output;
  at::Tensor standardized;       ///< Before scale and shift.
  at::Tensor inverse_deviation;  ///< [rows]
};

/// LayerNorm(dropout(branch) + residual). Takes over the memory of `branch`.
Normalized add_norm(at::Tensor branch, const at::Tensor& residual, const Affine& affine,
                    float epsilon, const Dropout& dropout);

struct AddNormGradients {
  at::Tensor branch;
  at::Tensor residual;
};

/// Adds to `affine_gradients`. Takes over the memory of `gradient` and `forward.standardized`.
AddNormGradients add_norm_backward(at::Tensor gradient, const Normalized& forward,
                                   const at::Tensor& scale, const Affine& affine_gradients,
                                   const Dropout& dropout);

/// Attention within each of the sequences that lie end to end in a batch.
struct Attention {
  at::Tensor queries;        ///< [queries, width]
  at::Tensor keys_values;    ///< [tokens, 2 x width]
  at::Tensor query_offsets;  ///< int64 [sequences + 1]
  at::Tensor key_offsets;    ///< int64 [sequences + 1]
  std::int64_t heads = 1;
  Dropout dropout;  ///< Of the probabilities, with a key per query.
};

at::Tensor attend(const Attention& attention);

/// Overwrites the queries, keys and values with their gradients. The probabilities are computed
/// again, so memory stays linear in the sequence length.
void attend_backward(const Attention& attention, const at::Tensor& gradient);

/// Each tensor is [rows, width], and only the `live_rows` (int64) are read or written.
struct AdamState {
  at::Tensor weights;
  at::Tensor gradients;
  at::Tensor first_moments;
  at::Tensor second_moments;
  at::Tensor live_rows;
};

struct AdamStep {
  float gradient_scale;
  float beta1;
  float beta2;
  float epsilon;
  float step_size;          ///< The learning rate over the first moment's bias correction.
  float second_correction;  ///< One over the root of the second moment's bias correction.
};

double gradient_norm(const AdamState& state);

/// Also clears the gradients, in the same pass over memory.
void adam_update(const AdamState& state, const AdamStep& step);

}  // namespace domsweep::nn::ops
