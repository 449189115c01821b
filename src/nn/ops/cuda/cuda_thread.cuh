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

  __device__ static float sum(float value) {
    for (int distance = lanes / 2; distance > 0; distance /= 2)
      value += __shfl_xor_sync(0xffffffff, value, distance);
    return value;
  }
  __device__ static void sync_warp() { __syncwarp(); }
  __device__ static void sync_block() { __syncthreads(); }
  __device__ static void add(float* address, float value) { atomicAdd(address, value); }

  template <class Kernel>
  static void launch(warp::Index blocks, const Kernel& kernel) {
    run_blocks<CudaThread><<<static_cast<unsigned>(blocks), lanes * Kernel::warps, 0,
                             c10::cuda::getCurrentCUDAStream()>>>(kernel);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  }
};

}  // namespace domsweep::nn::ops::cuda
