#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#include "wmma_products.cuh"
#else
#include "cuda_thread.cuh"
#include "nn/ops/warp/mma_tiles.hpp"
#endif

namespace domsweep::nn::ops::cuda {

/// For fp16 and bf16. It is one type on all cards, since a kernel has one name on all.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
template <class Thread, class T, int most_weights>
struct TensorCoreTiles : warp::SharedMemoryTiles<Thread, T, WmmaProducts, most_weights> {
  using warp::SharedMemoryTiles<Thread, T, WmmaProducts, most_weights>::SharedMemoryTiles;
};
#else
template <class Thread, class T, int most_weights>
struct TensorCoreTiles : warp::MmaTiles<Thread, T, most_weights> {
  using warp::MmaTiles<Thread, T, most_weights>::MmaTiles;
};
#endif

}  // namespace domsweep::nn::ops::cuda
