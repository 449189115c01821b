#pragma once

#include "nn/ops/warp/warp.hpp"

namespace domsweep::nn::ops::warp {

inline constexpr int tile_side = 16;

/// Products of small matrices in shared memory, each by one warp, with multiply-adds. The GPU's
/// tensor cores have a twin of this class.
///
/// A tile is 16 rows of fp32 sums, in squares of 16 columns. A lane holds `per_square` values of
/// each square, and value `i` lies at `row(i)` and `column(i)`.
template <class Thread, class T>
class PlainTiles {
 public:
  static constexpr int per_square = tile_side * tile_side / Thread::lanes;

  template <int columns>
  struct Tile {
    static constexpr int size = columns / tile_side * per_square;
    float values[size]{};

    DOMSWEEP_ON_DEVICE float& operator[](int i) { return values[i]; }
  };

  /// All the block's threads call it, with shared memory for one square.
  DOMSWEEP_ON_DEVICE PlainTiles(const Thread& thread, float* /*square*/) : lane_(thread.lane) {}

  DOMSWEEP_ON_DEVICE int row(int i) const { return place(i) / tile_side; }
  DOMSWEEP_ON_DEVICE int column(int i) const {
    return (i / per_square * tile_side) + (place(i) % tile_side);
  }

  /// Adds left x right, or left x the transpose of right. Strides count values.
  template <int depth, bool transposed, int columns>
  DOMSWEEP_ON_DEVICE void add_product(Tile<columns>& tile, const T* left, int left_stride,
                                      const T* right, int right_stride) const {
    constexpr int n = 4;
    for (int k = 0; k < depth; k += n) {
      DOMSWEEP_UNROLL
      for (int i = 0; i < Tile<columns>::size; ++i) {
        const auto factors =
            *reinterpret_cast<const Pack<T, n>*>(left + (row(i) * left_stride) + k);
        DOMSWEEP_UNROLL
        for (int j = 0; j < n; ++j) {
          const int at = transposed ? (column(i) * right_stride) + k + j
                                    : ((k + j) * right_stride) + column(i);
          tile[i] += factors[j] * static_cast<float>(right[at]);
        }
      }
    }
  }

 private:
  DOMSWEEP_ON_DEVICE unsigned place(int i) const {
    return (i % per_square * Thread::lanes) + lane_;
  }

  unsigned lane_;
};

}  // namespace domsweep::nn::ops::warp
