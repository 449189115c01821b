#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include "cuda_kernels.hpp"
#include "nn/ops/warp/warp_kernels.hpp"

namespace domsweep::nn::ops::cuda {
namespace {

using warp::Index;

constexpr int warps_per_block = 4;

template <class Warp, class Kernel>
__global__ void run_items(Index items, Kernel kernel) {
  const Index item = (Index{blockIdx.x} * warps_per_block) + threadIdx.y;
  if (item < items) kernel(Warp{static_cast<int>(threadIdx.x)}, item);
}

struct CudaWarp {
  static constexpr int size = 32;
  int lane;

  __device__ float sum(float value) const {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      value += __shfl_xor_sync(0xffffffff, value, distance);
    }
    return value;
  }

  template <class Kernel>
  static void launch(Index items, const Kernel& kernel) {
    const auto blocks = static_cast<unsigned>((items + warps_per_block - 1) / warps_per_block);
    run_items<CudaWarp>
        <<<blocks, dim3(size, warps_per_block), 0, c10::cuda::getCurrentCUDAStream()>>>(items,
                                                                                        kernel);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  }
};

template <class T>
class CudaKernels final : public warp::WarpKernels<CudaWarp, T> {
  using Base = warp::WarpKernels<CudaWarp, T>;

 public:
  Attended attend(const Attention& attention) const override {
    return suits_flash(attention) ? flash_attend(attention) : Base::attend(attention);
  }

  AttentionGradients attend_backward(const Attention& attention, const Attended& forward,
                                     const at::Tensor& gradient) const override {
    return suits_flash(attention) ? flash_attend_backward(attention, forward, gradient)
                                  : Base::attend_backward(attention, forward, gradient);
  }

  void seed_noise(std::uint64_t seed) const override { seed_flash_dropout(seed); }
  std::unique_ptr<Recorder> make_recorder() const override { return make_graph_recorder(); }

 private:
  static bool suits_flash(const Attention& attention) {
    return std::is_same_v<T, at::BFloat16> && attention.queries.size(1) / attention.heads % 8 == 0;
  }
};

}  // namespace

const Kernels& kernels_for(at::ScalarType precision) {
  static const CudaKernels<float> fp32;
  static const CudaKernels<at::BFloat16> bf16;
  if (precision == at::kBFloat16) return bf16;
  return fp32;
}

}  // namespace domsweep::nn::ops::cuda
