#pragma once

#include "cuda_thread.cuh"
#include "nn/ops/warp/tiles.hpp"

namespace domsweep::nn::ops::cuda {

/// The twin of warp::SharedMemoryTiles from the A100 on. A square is two results of PTX's
/// mma.m16n8k16 side by side, and also, rounded, that instruction's left factor. So probabilities
/// never leave the registers.
template <class T>
class MmaTiles {
  static constexpr int side = warp::tile_side;
  using Fragment = warp::Pack<T, 8>;  ///< A lane's share of a square: a word of each quarter.

 public:
  static constexpr int per_square = 8;
  using Scratch = warp::NothingShared;

  DOMSWEEP_ON_DEVICE MmaTiles(const CudaThread& thread, Scratch& /*scratch*/)
      : lane_(thread.lane) {}

  DOMSWEEP_ON_DEVICE int row(int i) const { return (lane_ / 4) + (i / 2 % 2 * 8); }
  DOMSWEEP_ON_DEVICE int column(int i) const { return (i / 4 * 8) + (lane_ % 4 * 2) + (i % 2); }

  template <int depth, int stride, int columns>
  DOMSWEEP_ON_DEVICE void add_dots(warp::Tile<per_square, columns>& tile, const T* left,
                                   const T* right) const {
    DOMSWEEP_UNROLL
    for (int k = 0; k < depth; k += side) {
      const Fragment a = load<false, stride>(left + k);
      DOMSWEEP_UNROLL
      for (int first = 0; first < columns; first += side) {
        const Fragment b = load<false, stride>(right + (first * stride) + k);
        add(tile.values + (first / 2), a, b.words[0], b.words[2]);
        add(tile.values + (first / 2) + 4, a, b.words[1], b.words[3]);
      }
    }
  }

  template <int stride, int columns, int depth>
  DOMSWEEP_ON_DEVICE void add_weighted(warp::Tile<per_square, columns>& tile,
                                       const warp::Tile<per_square, depth>& weights,
                                       const T* right) const {
    DOMSWEEP_UNROLL
    for (int k = 0; k < depth; k += side) {
      const auto a = Fragment::of([&](int i) { return weights[(k / 2) + i]; });
      DOMSWEEP_UNROLL
      for (int first = 0; first < columns; first += side) {
        const Fragment b = load<true, stride>(right + (k * stride) + first);
        add(tile.values + (first / 2), a, b.words[0], b.words[1]);
        add(tile.values + (first / 2) + 4, a, b.words[2], b.words[3]);
      }
    }
  }

  /// Four neighbouring lanes hold each row.
  template <class Combine>
  DOMSWEEP_ON_DEVICE void reduce_rows(float (&values)[per_square], const Combine& combine) const {
    DOMSWEEP_UNROLL
    for (int i = 0; i < 4; i += 2) {
      float result =
          combine(combine(values[i], values[i + 1]), combine(values[i + 4], values[i + 5]));
      result = combine(result, __shfl_xor_sync(0xffffffff, result, 1));
      result = combine(result, __shfl_xor_sync(0xffffffff, result, 2));
      values[i] = values[i + 1] = values[i + 4] = values[i + 5] = result;
    }
  }

 private:
  /// The quarters come as top left, bottom left, top right, bottom right; each may be transposed.
  template <bool transposed, int stride>
  DOMSWEEP_ON_DEVICE Fragment load(const T* square) const {
    const auto address = static_cast<unsigned>(
        __cvta_generic_to_shared(square + (lane_ % side * stride) + (lane_ / side * 8)));
    Fragment loaded;
    auto& [a, b, c, d] = loaded.words;
    if constexpr (transposed) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                   : "r"(address)
                   : "memory");
    } else {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                   : "r"(address)
                   : "memory");
    }
    return loaded;
  }

#define DOMSWEEP_MMA(type)                                                   \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                 \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])           \
      : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b0), "r"(b1))

  /// To 8 columns. `b0` and `b1` are the right factor's first and last 8 rows.
  DOMSWEEP_ON_DEVICE static void add(float* sums, const Fragment& a, unsigned b0, unsigned b1) {
    if constexpr (std::is_same_v<T, at::Half>) {
      DOMSWEEP_MMA("f16");
    } else {
      DOMSWEEP_MMA("bf16");
    }
  }

#undef DOMSWEEP_MMA

  unsigned lane_;
};

}  // namespace domsweep::nn::ops::cuda
