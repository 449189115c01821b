#pragma once

#include "device/simulated_threads.hpp"
#include "nn/ops/warp/mma_tiles.hpp"

namespace domsweep::simulated {

/// The twin of warp::PlainProducts for a warp of one lane, in loops that the compiler vectorizes.
class OneLaneProducts {
  static constexpr int side = nn::ops::warp::tile_side;

 public:
  OneLaneProducts(const OneThread& /*thread*/, float* /*scratch*/) {}

  static unsigned place(int i) { return i; }

  template <int depth, bool transposed, int columns, class T>
  static void add(nn::ops::warp::Tile<side * side, columns>& tile, const T* left, int left_stride,
                  const T* right, int right_stride) {
    float factors[side][depth];
    for (int row = 0; row < side; ++row)
      std::copy_n(left + (row * left_stride), depth, factors[row]);
    for (int first = 0; first < columns; first += side) {
      for (int k = 0; k < depth; ++k) {
        const auto others = Pack<float, side>::of([&](int i) {
          return right[transposed ? ((first + i) * right_stride) + k
                                  : (k * right_stride) + first + i];
        });
        for (int row = 0; row < side; ++row) {
          for (int i = 0; i < side; ++i)
            tile[((first + row) * side) + i] += factors[row][k] * others[i];
        }
      }
    }
  }
};

/// Whole warps run the card's own tiles, and a single lane those of the V100.
template <class Thread, class T, int most_weights>
using TensorCoreTiles =
    std::conditional_t<std::is_same_v<Thread, CardThread>,
                       nn::ops::warp::MmaTiles<Thread, T, most_weights>,
                       nn::ops::warp::SharedMemoryTiles<Thread, T, OneLaneProducts, most_weights>>;

}  // namespace domsweep::simulated
