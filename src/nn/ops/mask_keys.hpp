#pragma once

#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::nn::ops {

/// What every device draws a dropout mask from. A value is dropped if the hash of
/// (row key ^ site key) + column is below the threshold.
struct MaskKeys {
  // Of Wellons's low-bias 32-bit hash.
  static constexpr std::uint32_t first_multiplier = 0x7feb352d;
  static constexpr std::uint32_t second_multiplier = 0x846ca68b;

  /// In attention, each head has its own range of columns.
  static constexpr std::int64_t columns_per_head = 1 << 16;

  explicit MaskKeys(const Dropout& dropout)
      : row_keys(dropout.rate > 0 ? dropout.row_keys.const_data_ptr<std::int32_t>() : nullptr),
        site_key(dropout.site * 0x85ebca6bU),
        threshold(static_cast<std::uint32_t>(dropout.rate * 0x1p32)),
        kept_scale(1 / (1 - dropout.rate)) {}

  const std::int32_t* row_keys;  ///< Null if nothing is dropped.
  std::uint32_t site_key;
  std::uint32_t threshold;
  float kept_scale;
};

}  // namespace domsweep::nn::ops
