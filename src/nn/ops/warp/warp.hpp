#pragma once

// The GPU's kernels are plain C++ over a Warp: `size` lanes in step, of which this is `lane`, and
// whose `sum(value)` adds over all of them. A kernel is called once for each item of work. Tests
// supply a warp on the CPU, so all but the launch is checked without a GPU.

#include <cmath>

#include "nn/ops/mask_keys.hpp"

#ifdef __CUDACC__
#define DOMSWEEP_ON_DEVICE __device__ __forceinline__
#else
#define DOMSWEEP_ON_DEVICE
#endif

namespace domsweep::nn::ops::warp {

using Index = std::int64_t;

/// The rows of a contiguous matrix, read and written as fp32.
template <class T>
struct Rows {
  explicit Rows(const at::Tensor& matrix) : data(matrix.data_ptr<T>()), width(matrix.size(-1)) {
    TORCH_CHECK(matrix.is_contiguous());
  }

  DOMSWEEP_ON_DEVICE float operator()(Index row, Index column) const {
    return static_cast<float>(data[(row * width) + column]);
  }
  DOMSWEEP_ON_DEVICE void set(Index row, Index column, float value) const {
    data[(row * width) + column] = static_cast<T>(value);
  }

  T* data;
  Index width;
};

struct Mask : MaskKeys {
  using MaskKeys::MaskKeys;

  /// 0 for a dropped value and 1 / (1 - rate) for a kept one.
  DOMSWEEP_ON_DEVICE float operator()(Index row, Index column) const {
    if (row_keys == nullptr) return 1;
    std::uint32_t bits =
        (static_cast<std::uint32_t>(row_keys[row]) ^ site_key) + static_cast<std::uint32_t>(column);
    bits = (bits ^ (bits >> 16)) * first_multiplier;
    bits = (bits ^ (bits >> 15)) * second_multiplier;
    return bits < threshold ? 0 : kept_scale;
  }
};

}  // namespace domsweep::nn::ops::warp
