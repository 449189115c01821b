#pragma once

#include <ATen/ops/addmm.h>
#include <ATen/ops/mm.h>

#include "cuda_kernels.hpp"
#include "nn/ops/warp/warp_kernels.hpp"
#include "tensor_core_tiles.cuh"

namespace domsweep::nn::ops::cuda {

template <class T>
class CudaKernels final : public warp::WarpKernels<CudaThread, T> {
  using Base = warp::WarpKernels<CudaThread, T>;
  using OnTensorCores = warp::TiledAttention<CudaThread, TensorCoreTiles, T>;
  static constexpr bool is_16_bits = sizeof(T) == 2;

 public:
  explicit CudaKernels(const FastPaths& paths) : paths_(paths) {}

  void multiply(const at::Tensor& result, const at::Tensor& left, const at::Tensor& right,
                const at::Tensor& addend) const override {
    at::Tensor out = result;
    const auto into_result = [&](auto... type) {
      addend.defined() ? at::addmm_out(out, addend, left, right, type...)
                       : at::mm_out(out, left, right, type...);
    };
    result.scalar_type() == left.scalar_type() ? into_result() : into_result(at::kFloat);
  }

  Attended attend(const Attention& attention) const override {
    if constexpr (is_16_bits) {
      if (paths_.flash_attention && suits_flash(attention)) return flash_attend(attention);
      if (paths_.tensor_core_attention) return OnTensorCores::forward(attention);
    }
    return Base::attend(attention);
  }

  Projections attend_backward(const Attention& attention, const Attended& forward,
                              const at::Tensor& gradient) const override {
    if constexpr (is_16_bits) {
      if (paths_.tensor_core_attention)
        return OnTensorCores::backward(attention, forward, gradient);
    }
    return Base::attend_backward(attention, forward, gradient);
  }

  std::unique_ptr<Recorder> make_recorder() const override {
    return paths_.graphs ? make_graph_recorder() : nullptr;
  }

 private:
  FastPaths paths_;
};

template <class T>
std::shared_ptr<const Kernels> make_kernels(const FastPaths& paths) {
  return std::make_shared<CudaKernels<T>>(paths);
}

}  // namespace domsweep::nn::ops::cuda
