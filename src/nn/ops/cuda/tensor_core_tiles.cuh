#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "cuda_thread.cuh"
#include "nn/ops/warp/tiles.hpp"

namespace domsweep::nn::ops::cuda {

namespace wmma = nvcuda::wmma;

/// The twin of warp::PlainTiles for fp16 and bf16. WMMA serves every card from the V100 on, but
/// leaves open where a lane's values lie, so we load a square of indices and look.
template <class T>
class TensorCoreTiles {
  static constexpr int side = warp::tile_side;
  using Sums = wmma::fragment<wmma::accumulator, side, side, side, float>;
  using Native = std::conditional_t<std::is_same_v<T, at::Half>, __half, __nv_bfloat16>;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  static constexpr bool card_has_type = std::is_same_v<T, at::Half>;
#else
  static constexpr bool card_has_type = true;
#endif

 public:
  static constexpr int per_square = Sums::num_elements;

  template <int columns>
  struct Tile {
    static constexpr int size = columns / side * per_square;
    Sums squares[columns / side];

    DOMSWEEP_ON_DEVICE Tile() {
      DOMSWEEP_UNROLL
      for (Sums& square : squares) wmma::fill_fragment(square, 0);
    }
    DOMSWEEP_ON_DEVICE float& operator[](int i) {
      return squares[i / per_square].x[i % per_square];
    }
  };

  DOMSWEEP_ON_DEVICE TensorCoreTiles(const CudaThread& /*thread*/, float* square) {
    for (unsigned i = threadIdx.x; i < side * side; i += blockDim.x) square[i] = __uint_as_float(i);
    __syncthreads();
    wmma::load_matrix_sync(places_, square, side, wmma::mem_row_major);
  }

  DOMSWEEP_ON_DEVICE int row(int i) const { return place(i) / side; }
  DOMSWEEP_ON_DEVICE int column(int i) const { return (i / per_square * side) + (place(i) % side); }

  template <int depth, bool transposed, int columns>
  DOMSWEEP_ON_DEVICE void add_product(Tile<columns>& tile, const T* left, int left_stride,
                                      const T* right, int right_stride) const {
    if constexpr (card_has_type) {
      using RightOrder = std::conditional_t<transposed, wmma::col_major, wmma::row_major>;
      DOMSWEEP_UNROLL
      for (int k = 0; k < depth; k += side) {
        wmma::fragment<wmma::matrix_a, side, side, side, Native, wmma::row_major> a;
        wmma::load_matrix_sync(a, reinterpret_cast<const Native*>(left + k), left_stride);
        DOMSWEEP_UNROLL
        for (int first = 0; first < columns; first += side) {
          const int at = transposed ? (first * right_stride) + k : (k * right_stride) + first;
          wmma::fragment<wmma::matrix_b, side, side, side, Native, RightOrder> b;
          wmma::load_matrix_sync(b, reinterpret_cast<const Native*>(right + at), right_stride);
          wmma::mma_sync(tile.squares[first / side], a, b, tile.squares[first / side]);
        }
      }
    } else {
      __trap();
    }
  }

 private:
  DOMSWEEP_ON_DEVICE unsigned place(int i) const {
    return __float_as_uint(places_.x[i % per_square]);
  }

  Sums places_;
};

}  // namespace domsweep::nn::ops::cuda
