#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <span>

#include "domsweep/core/tokens.hpp"
#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::nn {

/// Some tokens of each sequence in a batch.
struct Selection {
  at::Tensor offsets;     ///< int64 [sequences + 1]
  at::Tensor noise_keys;  ///< int32, one a token. Undefined for evaluation.

  ops::Dropout dropout(std::uint32_t site, float rate) const {
    return {.row_keys = noise_keys, .site = site, .rate = noise_keys.defined() ? rate : 0};
  }
};

/// Sequences end to end, with no padding.
struct Batch {
  /// With a noise seed per sequence, the batch is for training and has dropout.
  explicit Batch(std::span<const Tokens> sequences,
                 std::span<const std::uint64_t> noise_seeds = {});

  at::Tensor tokens;     ///< int64
  at::Tensor positions;  ///< int64
  at::Tensor starts;     ///< int64 [sequences]
  Selection all_tokens;
  Selection first_tokens;
};

}  // namespace domsweep::nn
