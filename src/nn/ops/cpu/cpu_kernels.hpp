#pragma once

#include "domsweep/nn/device.hpp"
#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::nn::ops {

/// fp32, with the vector instructions that the CPU turns out to have. Sums run in an order that
/// the number of threads does not change.
class CpuKernels final : public Kernels {
 public:
  CpuKernels(int threads, CpuProducts products) : threads_(threads), products_(products) {}
  static bool can_use_bf16();
  bool uses_bf16() const { return products_ != CpuProducts::fp32 && can_use_bf16(); }

  /// Gives the calling task its share of the threads.
  void share_threads() const;

  void multiply(const at::Tensor& result, const at::Tensor& left, const at::Tensor& right,
                const at::Tensor& addend) const override;
  std::unique_ptr<Int8Matrix> quantize(const at::Tensor& weights) const override;
  void apply_dropout(const at::Tensor& values, const Dropout& dropout) const override;
  at::Tensor gelu(const at::Tensor& input) const override;
  void gelu_backward(const at::Tensor& input, const at::Tensor& gradient,
                     const at::Tensor& bias_gradient) const override;
  at::Tensor geglu(const at::Tensor& input) const override;
  void geglu_backward(const at::Tensor& input, const at::Tensor& gradient) const override;
  void rotate(const at::Tensor& heads, const at::Tensor& positions, const at::Tensor& rotations,
              float direction) const override;
  void add_norm(const Normalized& result, const at::Tensor& residual, const Affine& affine,
                float epsilon, const Dropout& dropout) const override;
  void add_norm_backward(const NormalizedGradients& gradients, const Normalized& forward,
                         const at::Tensor& scale, const AddNormSums& sums,
                         const Dropout& dropout) const override;
  Attended attend(const Attention& attention) const override;
  Projections attend_backward(const Attention& attention, const Attended& forward,
                              const at::Tensor& gradient) const override;
  at::Tensor gradient_norm(const AdamState& state) const override;
  void adam_update(const AdamState& state, const at::Tensor& gradient_scale,
                   const AdamStep& step) const override;
  void adam_catch_up(const AdamState& state, std::span<const Lag> lags,
                     std::span<const AdamStep> history) const override;

 private:
  int threads_;
  CpuProducts products_;
};

}  // namespace domsweep::nn::ops
