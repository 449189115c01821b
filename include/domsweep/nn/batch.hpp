#pragma once

#include <ATen/core/Tensor.h>

#include <span>

#include "domsweep/core/tokens.hpp"
#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::nn {

struct BatchShape {
  std::int64_t tokens = 0;
  std::int64_t sequences = 0;
  std::int64_t longest = 0;

  static BatchShape of(std::span<const Tokens> sequences);

  /// Rounded up to one of few shapes, with room for filler sequences to make up the difference.
  BatchShape bucket() const;

  auto operator<=>(const BatchShape&) const = default;
};

/// Some tokens of each sequence in a batch.
struct Selection {
  ops::Spans spans;
  at::Tensor noise_keys;  ///< int32, one a token. Undefined for evaluation.

  ops::Dropout dropout(std::uint32_t site, float rate) const {
    return {.row_keys = noise_keys, .site = site, .rate = noise_keys.defined() ? rate : 0};
  }
};

/// Sequences end to end, with no padding. All of it lies in one int32 tensor, so that it reaches a
/// device in one copy.
struct Batch {
  /// On the host. With a noise seed per sequence, the batch is for training and has dropout.
  /// `shape` is that of the sequences, or its bucket.
  static at::Tensor pack(std::span<const Tokens> sequences, const BatchShape& shape,
                         std::span<const std::uint64_t> noise_seeds = {});

  Batch(const at::Tensor& packed, const BatchShape& shape);

  /// With dropout, whose masks are the same for every sequence.
  Batch with_common_noise(std::uint64_t seed) const;

  at::Tensor tokens;
  at::Tensor positions;
  at::Tensor token_types;  ///< 1 in the second text of a pair.
  at::Tensor starts;       ///< [sequences]
  Selection all_tokens;
  Selection first_tokens;
};

}  // namespace domsweep::nn
