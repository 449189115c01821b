#pragma once

#include "nn/ops/warp/staged.hpp"

namespace domsweep::nn::ops::warp {

/// A lane's share of 16 rows of sums: `per_square` values of each square of 16 columns.
template <int per_square, int columns>
struct Tile {
  static constexpr int size = columns / tile_side * per_square;
  float values[size]{};

  DOMSWEEP_ON_DEVICE float& operator[](int i) { return values[i]; }
  DOMSWEEP_ON_DEVICE float operator[](int i) const { return values[i]; }
};

/// Products of small matrices, each by one warp. Value `i` of a tile lies at `row(i)` and
/// `column(i)`. `Products` decides where that is, and multiplies matrices in shared memory.
///
/// Lanes exchange values through shared memory too. Recent cards have a twin of this class that
/// keeps them in registers.
template <class Thread, class T, class Products, int most_weights>
class SharedMemoryTiles {
 public:
  static constexpr int per_square = tile_side * tile_side / Thread::lanes;

  /// One a warp.
  union Scratch {
    Staged<T, tile_side, most_weights> weights;
    float cells[tile_side][tile_side + 1];
  };

  DOMSWEEP_ON_DEVICE SharedMemoryTiles(const Thread& thread, Scratch& scratch)
      : thread_(thread), scratch_(scratch), products_(thread, scratch.cells[0]) {}

  DOMSWEEP_ON_DEVICE int row(int i) const { return products_.place(i % per_square) / tile_side; }
  DOMSWEEP_ON_DEVICE int column(int i) const {
    return (i / per_square * tile_side) + (products_.place(i % per_square) % tile_side);
  }

  /// Adds the dot product of each of 16 rows of `left` with each row of `right`.
  template <int depth, int stride, int columns>
  DOMSWEEP_ON_DEVICE void add_dots(Tile<per_square, columns>& tile, const T* left,
                                   const T* right) const {
    products_.template add<depth, true>(tile, left, stride, right, stride);
  }

  /// Adds `weights` x `right`.
  template <int stride, int columns>
  DOMSWEEP_ON_DEVICE void add_weighted(Tile<per_square, columns>& tile,
                                       const Tile<per_square, most_weights>& weights,
                                       const T* right) const {
    scratch_.weights.set(thread_, *this, 0, [&](int i) { return weights[i]; });
    products_.template add<most_weights, false>(tile, scratch_.weights.row(0),
                                                scratch_.weights.stride, right, stride);
  }

  /// Makes each value of a square the `combine` of its whole row.
  template <class Combine>
  DOMSWEEP_ON_DEVICE void reduce_rows(float (&values)[per_square], const Combine& combine) const {
    auto& cells = scratch_.cells;
    thread_.sync_warp();
    DOMSWEEP_UNROLL
    for (int i = 0; i < per_square; ++i) cells[row(i)][column(i)] = values[i];
    thread_.sync_warp();
    for (int own = thread_.lane; own < tile_side; own += Thread::lanes) {
      float result = cells[own][0];
      DOMSWEEP_UNROLL
      for (int next = 1; next < tile_side; ++next) result = combine(result, cells[own][next]);
      cells[own][tile_side] = result;
    }
    thread_.sync_warp();
    DOMSWEEP_UNROLL
    for (int i = 0; i < per_square; ++i) values[i] = cells[row(i)][tile_side];
  }

 private:
  const Thread& thread_;
  Scratch& scratch_;
  Products products_;
};

/// With multiply-adds, for fp32 and as the last resort.
template <class Thread>
class PlainProducts {
 public:
  DOMSWEEP_ON_DEVICE PlainProducts(const Thread& thread, float* /*scratch*/) : lane_(thread.lane) {}

  /// Where a lane's value lies in its square, counted along the rows.
  DOMSWEEP_ON_DEVICE unsigned place(int i) const { return (i * Thread::lanes) + lane_; }

  /// Adds left x right, or left x the transpose of right.
  template <int depth, bool transposed, int per_square, int columns, class T>
  DOMSWEEP_ON_DEVICE void add(Tile<per_square, columns>& tile, const T* left, int left_stride,
                              const T* right, int right_stride) const {
    constexpr int n = 4;
    DOMSWEEP_KEEP_LOOP
    for (int k = 0; k < depth; k += n) {
      DOMSWEEP_UNROLL
      for (int i = 0; i < Tile<per_square, columns>::size; ++i) {
        const int row = place(i % per_square) / tile_side;
        const int column = (i / per_square * tile_side) + (place(i % per_square) % tile_side);
        const auto factors = *reinterpret_cast<const Pack<T, n>*>(left + (row * left_stride) + k);
        const auto others =
            transposed
                ? *reinterpret_cast<const Pack<T, n>*>(right + (column * right_stride) + k)
                : Pack<T, n>::of([&](int j) { return right[((k + j) * right_stride) + column]; });
        DOMSWEEP_UNROLL
        for (int j = 0; j < n; ++j) tile[i] += factors[j] * others[j];
      }
    }
  }

 private:
  unsigned lane_;
};

template <class Thread, class T, int most_weights>
using PlainTiles = SharedMemoryTiles<Thread, T, PlainProducts<Thread>, most_weights>;

}  // namespace domsweep::nn::ops::warp
