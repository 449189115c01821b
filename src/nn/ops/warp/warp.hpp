#pragma once

// The GPU's kernels are plain C++ over a `Thread`: lane `lane` of warp `warp` in a block. A kernel
// names its `warps` and its `Shared` memory, and is called on every thread of every block. Tests
// supply threads on the CPU, so the kernels are checked without a GPU too.
//
// A Thread has `lanes` and `most_warps`; `sum(value)` over its warp; `sync_warp()` and
// `sync_block()`; an atomic `add(address, value)`; and `launch(blocks, kernel)`.

#include <algorithm>
#include <cmath>

#include "nn/ops/mask_keys.hpp"

#ifdef __CUDACC__
#define DOMSWEEP_ON_DEVICE __device__ __forceinline__
#define DOMSWEEP_UNROLL _Pragma("unroll")
#define DOMSWEEP_KEEP_LOOP _Pragma("unroll 1")
#else
#define DOMSWEEP_ON_DEVICE inline
#define DOMSWEEP_UNROLL
#define DOMSWEEP_KEEP_LOOP
#endif

namespace domsweep::nn::ops::warp {

using Index = std::int64_t;

struct NothingShared {};

constexpr Index blocks_for(Index items, Index per_block) {
  return (items + per_block - 1) / per_block;
}

// On a GPU these are one instruction each, off by a few units in the last place.
#ifdef __CUDA_ARCH__
#define DOMSWEEP_APPROXIMATE(instruction, input, exact)                   \
  float result;                                                           \
  asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(input)); \
  return result
#else
#define DOMSWEEP_APPROXIMATE(instruction, input, exact) return exact
#endif

DOMSWEEP_ON_DEVICE float fast_exp(float x) {
  DOMSWEEP_APPROXIMATE("ex2", x * 1.442695041F, std::exp(x));
}
DOMSWEEP_ON_DEVICE float fast_inverse(float x) { DOMSWEEP_APPROXIMATE("rcp", x, 1 / x); }
DOMSWEEP_ON_DEVICE float fast_sqrt(float x) { DOMSWEEP_APPROXIMATE("sqrt", x, std::sqrt(x)); }

/// Neighbouring values that one instruction moves, read and written as fp32.
template <class T, int n>
struct alignas(std::min<std::size_t>(16, n * sizeof(T))) Pack {
  T values[n];

  DOMSWEEP_ON_DEVICE float operator[](int i) const { return static_cast<float>(values[i]); }

  /// From `value(i)`.
  template <class Value>
  DOMSWEEP_ON_DEVICE static Pack of(const Value& value) {
    Pack pack;
    DOMSWEEP_UNROLL
    for (int i = 0; i < n; ++i) pack.values[i] = static_cast<T>(value(i));
    return pack;
  }
};

/// Two 16-bit values to a word. Held apart, each would take a register of its own.
template <class T, int n>
  requires(sizeof(T) == 2 && n > 1)
struct __attribute__((aligned(2 * n), may_alias)) Pack<T, n> {
  std::uint32_t words[n / 2];

  DOMSWEEP_ON_DEVICE float operator[](int i) const {
    return T(static_cast<std::uint16_t>(words[i / 2] >> (i % 2 * 16)), T::from_bits());
  }

  template <class Value>
  DOMSWEEP_ON_DEVICE static Pack of(const Value& value) {
    Pack pack;
    DOMSWEEP_UNROLL
    for (int i = 0; i < n; i += 2) {
      const std::uint32_t low = T(value(i)).x;
      pack.words[i / 2] = low | (std::uint32_t{T(value(i + 1)).x} << 16);
    }
    return pack;
  }
};

/// A matrix whose rows are each contiguous, or a vector as one row. Outside it, loads give zeros
/// and stores do nothing. An undefined tensor has no rows.
template <class T>
struct StridedRows {
  explicit StridedRows(const at::Tensor& matrix) {
    if (!matrix.defined()) return;
    data = matrix.data_ptr<T>();
    stride = matrix.dim() > 1 ? matrix.stride(0) : 0;
    count = static_cast<int>(matrix.dim() > 1 ? matrix.size(0) : 1);
    width = static_cast<int>(matrix.size(-1));
    TORCH_CHECK(matrix.stride(-1) == 1 || width == 1);
  }

  /// So many rows and columns, from that row and column on.
  DOMSWEEP_ON_DEVICE StridedRows part(int row, int rows, int column, int columns) const {
    StridedRows found = *this;
    found.data += (row * stride) + column;
    found.count = rows;
    found.width = columns;
    return found;
  }
  DOMSWEEP_ON_DEVICE StridedRows from(int row) const { return part(row, count - row, 0, width); }

  template <int n>
  DOMSWEEP_ON_DEVICE Pack<T, n> load(int row, int column) const {
    Pack<T, n> pack{};
    if (row < count && column < width)
      pack = *reinterpret_cast<const Pack<T, n>*>(data + (row * stride) + column);
    return pack;
  }

  template <int n>
  DOMSWEEP_ON_DEVICE void store_pack(int row, int column, const Pack<T, n>& pack) const {
    if (row < count && column < width)
      *reinterpret_cast<Pack<T, n>*>(data + (row * stride) + column) = pack;
  }

  /// Stores `value(i)` at `column + i`.
  template <int n, class Value>
  DOMSWEEP_ON_DEVICE void store(int row, int column, const Value& value) const {
    store_pack(row, column, Pack<T, n>::of(value));
  }

  T* data = nullptr;
  Index stride = 0;
  int count = 0;
  int width = 0;
};

/// Whether each row of these is a whole number of aligned packs of `n` values.
template <class... Tensors>
bool fit_packs(int n, const Tensors&... matrices) {
  return ((matrices.size(-1) % n == 0 && matrices.storage_offset() % n == 0 &&
           (matrices.dim() == 1 || matrices.stride(0) % n == 0)) &&
          ...);
}

struct Mask : MaskKeys {
  using MaskKeys::MaskKeys;

  DOMSWEEP_ON_DEVICE std::uint32_t key_of(int row) const {
    return row_keys == nullptr ? 0 : static_cast<std::uint32_t>(row_keys[row]) ^ site_key;
  }

  /// 0 for a dropped value and 1 / (1 - rate) for a kept one.
  DOMSWEEP_ON_DEVICE float factor(std::uint32_t key, std::uint32_t column) const {
    std::uint32_t bits = key + column;
    bits = (bits ^ (bits >> 16)) * first_multiplier;
    bits = (bits ^ (bits >> 15)) * second_multiplier;
    return bits < threshold ? 0 : kept_scale;
  }
};

}  // namespace domsweep::nn::ops::warp
