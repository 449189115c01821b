#pragma once

#include <cuda_fp16.h>
#include <mma.h>

#include "cuda_thread.cuh"
#include "nn/ops/warp/tiles.hpp"

namespace domsweep::nn::ops::cuda {

namespace wmma = nvcuda::wmma;

/// The twin of warp::PlainProducts on the tensor cores of the V100 and the T4, which have no bf16.
class WmmaProducts {
  static constexpr int side = warp::tile_side;
  using Sums = wmma::fragment<wmma::accumulator, side, side, side, float>;

 public:
  /// WMMA leaves open where a lane's values lie, so it loads a square of indices and looks.
  DOMSWEEP_ON_DEVICE WmmaProducts(const CudaThread& thread, float* scratch) {
    for (int i = thread.lane; i < side * side; i += CudaThread::lanes)
      scratch[i] = __int_as_float(i);
    __syncwarp();
    wmma::load_matrix_sync(places_, scratch, side, wmma::mem_row_major);
  }

  DOMSWEEP_ON_DEVICE unsigned place(int i) const { return __float_as_uint(places_.x[i]); }

  template <int depth, bool transposed, int columns>
  DOMSWEEP_ON_DEVICE void add(warp::Tile<Sums::num_elements, columns>& tile, const at::Half* left,
                              int left_stride, const at::Half* right, int right_stride) const {
    using RightOrder = std::conditional_t<transposed, wmma::col_major, wmma::row_major>;
    DOMSWEEP_UNROLL
    for (int k = 0; k < depth; k += side) {
      wmma::fragment<wmma::matrix_a, side, side, side, __half, wmma::row_major> a;
      wmma::load_matrix_sync(a, reinterpret_cast<const __half*>(left + k), left_stride);
      DOMSWEEP_UNROLL
      for (int first = 0; first < columns; first += side) {
        const int at = transposed ? (first * right_stride) + k : (k * right_stride) + first;
        wmma::fragment<wmma::matrix_b, side, side, side, __half, RightOrder> b;
        wmma::load_matrix_sync(b, reinterpret_cast<const __half*>(right + at), right_stride);
        add_square(tile.values + (first / side * Sums::num_elements), a, b);
      }
    }
  }

  template <int depth, bool transposed, class Tile>
  DOMSWEEP_ON_DEVICE void add(Tile&, const at::BFloat16*, int, const at::BFloat16*, int) const {
    __trap();
  }

 private:
  template <class Left, class Right>
  DOMSWEEP_ON_DEVICE static void add_square(float* values, const Left& a, const Right& b) {
    Sums sums;
    DOMSWEEP_UNROLL
    for (int i = 0; i < Sums::num_elements; ++i) sums.x[i] = values[i];
    wmma::mma_sync(sums, a, b, sums);
    DOMSWEEP_UNROLL
    for (int i = 0; i < Sums::num_elements; ++i) values[i] = sums.x[i];
  }

  Sums places_;
};

}  // namespace domsweep::nn::ops::cuda
