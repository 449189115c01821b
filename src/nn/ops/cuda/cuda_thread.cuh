#pragma once

#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include "nn/ops/warp/warp.hpp"

namespace domsweep::nn::ops::cuda {

/// A kernel may ask for its registers to be limited, so that this many blocks fit a multiprocessor.
template <class Kernel>
constexpr int resident_blocks = 0;

template <class Kernel>
  requires requires { Kernel::resident_blocks; }
constexpr int resident_blocks<Kernel> = Kernel::resident_blocks;

template <class Thread, class Kernel>
__global__ void __launch_bounds__(Thread::lanes* Kernel::warps, resident_blocks<Kernel>)
    run_blocks(const Kernel kernel) {
  __shared__ typename Kernel::Shared shared;
  const auto id = static_cast<int>(threadIdx.x);
  kernel(Thread{id % Thread::lanes, id / Thread::lanes}, shared, static_cast<int>(blockIdx.x));
}

struct CudaThread {
  static constexpr int lanes = 32;
  static constexpr int most_warps = 32;
  int lane;
  int warp;

  __device__ static float exchange(float value, int lane_bits) {
    return __shfl_xor_sync(0xffffffff, value, lane_bits);
  }
  __device__ static float sum(float value) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) value += exchange(value, distance);
    return value;
  }
  __device__ static void sync_warp() { __syncwarp(); }
  __device__ static void sync_block() { __syncthreads(); }
  __device__ static void add(float* address, float value) { atomicAdd(address, value); }

  // These two need an A100 or later.

  template <bool transposed, class T>
  DOMSWEEP_ON_DEVICE static warp::Pack<T, 8> load_matrices(const T* row) {
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(row));
    warp::Pack<T, 8> loaded;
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

#define DOMSWEEP_MMA(type)                                                                    \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                         \
               ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"         \
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                   \
               : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b0), \
                 "r"(b1))

  /// Adds a 16 x 16 times a 16 x 8 matrix, whose first and last 8 rows are `b0` and `b1`.
  template <class T>
  DOMSWEEP_ON_DEVICE static void multiply_add(float* sums, const warp::Pack<T, 8>& a, unsigned b0,
                                              unsigned b1) {
    if constexpr (std::is_same_v<T, at::Half>) {
      DOMSWEEP_MMA("f16");
    } else {
      DOMSWEEP_MMA("bf16");
    }
  }

#undef DOMSWEEP_MMA

  template <class Kernel>
  static void launch(warp::Index blocks, const Kernel& kernel) {
    run_blocks<CudaThread><<<static_cast<unsigned>(blocks), lanes * Kernel::warps, 0,
                             c10::cuda::getCurrentCUDAStream()>>>(kernel);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  }
};

}  // namespace domsweep::nn::ops::cuda
