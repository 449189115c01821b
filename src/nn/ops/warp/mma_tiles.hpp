#pragma once

#include "nn/ops/warp/tiles.hpp"

namespace domsweep::nn::ops::warp {

/// The twin of SharedMemoryTiles from the A100 on. A square is two results of PTX's
/// mma.m16n8k16 side by side, and also, rounded, that instruction's left factor. So probabilities
/// never leave the registers.
///
/// Its Thread also has `exchange` (shfl.bfly), `load_matrices` (ldmatrix.x4) and `multiply_add`
/// (mma).
template <class Thread, class T, int most_weights>
class MmaTiles {
  static constexpr int side = tile_side;
  using Fragment = Pack<T, 8>;  ///< A lane's share of a square: a word of each quarter.

 public:
  static constexpr int per_square = 8;
  using Scratch = NothingShared;

  DOMSWEEP_ON_DEVICE MmaTiles(const Thread& thread, Scratch& /*scratch*/)
      : thread_(thread), lane_(thread.lane) {}

  DOMSWEEP_ON_DEVICE int row(int i) const { return (lane_ / 4) + (i / 2 % 2 * 8); }
  DOMSWEEP_ON_DEVICE int column(int i) const { return (i / 4 * 8) + (lane_ % 4 * 2) + (i % 2); }

  template <int depth, int stride, int columns>
  DOMSWEEP_ON_DEVICE void add_dots(Tile<per_square, columns>& tile, const T* left,
                                   const T* right) const {
    DOMSWEEP_UNROLL
    for (int k = 0; k < depth; k += side) {
      const Fragment a = load<false, stride>(left + k);
      DOMSWEEP_UNROLL
      for (int first = 0; first < columns; first += side) {
        const Fragment b = load<false, stride>(right + (first * stride) + k);
        thread_.multiply_add(tile.values + (first / 2), a, b.words[0], b.words[2]);
        thread_.multiply_add(tile.values + (first / 2) + 4, a, b.words[1], b.words[3]);
      }
    }
  }

  template <int stride, int columns, int depth>
  DOMSWEEP_ON_DEVICE void add_weighted(Tile<per_square, columns>& tile,
                                       const Tile<per_square, depth>& weights,
                                       const T* right) const {
    DOMSWEEP_UNROLL
    for (int k = 0; k < depth; k += side) {
      const auto a = Fragment::of([&](int i) { return weights[(k / 2) + i]; });
      DOMSWEEP_UNROLL
      for (int first = 0; first < columns; first += side) {
        const Fragment b = load<true, stride>(right + (k * stride) + first);
        thread_.multiply_add(tile.values + (first / 2), a, b.words[0], b.words[1]);
        thread_.multiply_add(tile.values + (first / 2) + 4, a, b.words[2], b.words[3]);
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
      result = combine(result, thread_.exchange(result, 1));
      result = combine(result, thread_.exchange(result, 2));
      values[i] = values[i + 1] = values[i + 4] = values[i + 5] = result;
    }
  }

 private:
  /// The quarters come as top left, bottom left, top right, bottom right; each may be transposed.
  template <bool transposed, int stride>
  DOMSWEEP_ON_DEVICE Fragment load(const T* square) const {
    return thread_.template load_matrices<transposed>(square + (lane_ % side * stride) +
                                                      (lane_ / side * 8));
  }

  const Thread& thread_;
  unsigned lane_;
};

}  // namespace domsweep::nn::ops::warp
