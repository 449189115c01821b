#pragma once

#include "device/simulated_tensor_cores.hpp"
#include "device/traffic.hpp"
#include "nn/ops/warp/warp_kernels.hpp"

namespace domsweep::simulated {

namespace ops = nn::ops;

/// The GPU's kernels, each of which reports its operands.
template <class Thread, class T>
class CountedKernels : public ops::warp::WarpKernels<Thread, T> {
  using Base = ops::warp::WarpKernels<Thread, T>;
  using OnTensorCores = ops::warp::TiledAttention<Thread, TensorCoreTiles, T>;
  static constexpr bool is_16_bits = sizeof(T) == 2;

 public:
  explicit CountedKernels(bool uses_tensor_cores) : uses_tensor_cores_(uses_tensor_cores) {}

  /// As cuBLAS does, with sums in fp32.
  void multiply(const at::Tensor& result, const at::Tensor& left, const at::Tensor& right,
                const at::Tensor& addend) const override {
    const Launch launch{result, left, right, addend};
    TORCH_CHECK(left.scalar_type() == right.scalar_type());
    const at::Tensor product = left.to(at::kFloat).mm(right.to(at::kFloat));
    result.copy_(addend.defined() ? product.add_(addend) : product);
  }

  void add_column_sums(const at::Tensor& sums, const at::Tensor& matrix) const override {
    std::optional<Launch> launch;
    if (matrix.scalar_type() == c10::CppTypeToScalarType<T>())
      launch.emplace(std::initializer_list{matrix});
    Base::add_column_sums(sums, matrix);
  }

  void apply_dropout(const at::Tensor& values, const ops::Dropout& dropout) const override {
    if (dropout.rate == 0) return;
    const Launch launch{values, values};
    Base::apply_dropout(values, dropout);
  }

  at::Tensor gelu(const at::Tensor& input) const override {
    const Launch launch{input, input};
    return Base::gelu(input);
  }

  void gelu_backward(const at::Tensor& input, const at::Tensor& gradient,
                     const at::Tensor& bias_gradient) const override {
    const Launch launch{input, input, gradient, gradient};
    Base::gelu_backward(input, gradient, bias_gradient);
  }

  void add_norm(const ops::Normalized& result, const at::Tensor& residual,
                const ops::Affine& affine, float epsilon,
                const ops::Dropout& dropout) const override {
    const Launch launch{result.standardized, result.standardized, residual, result.output.fp32,
                        copy_in(result.output)};
    Base::add_norm(result, residual, affine, epsilon, dropout);
  }

  void add_norm_backward(const ops::NormalizedGradients& gradients, const ops::Normalized& forward,
                         const at::Tensor& scale, const ops::AddNormSums& sums,
                         const ops::Dropout& dropout) const override {
    const Launch launch{gradients.output, gradients.output, forward.standardized,
                        forward.standardized};
    Base::add_norm_backward(gradients, forward, scale, sums, dropout);
  }

  ops::Attended attend(const ops::Attention& attention) const override {
    const auto& [queries, keys_values, joined] = attention.inputs;
    const Launch launch{queries, keys_values, queries};
    if constexpr (is_16_bits) {
      if (uses_tensor_cores_) return OnTensorCores::forward(attention);
    }
    return Base::attend(attention);
  }

  ops::Projections attend_backward(const ops::Attention& attention, const ops::Attended& forward,
                                   const at::Tensor& gradient) const override {
    const auto& [queries, keys_values, joined] = attention.inputs;
    const Launch launch{queries, keys_values, forward.context, gradient, queries, keys_values};
    if constexpr (is_16_bits) {
      if (uses_tensor_cores_) return OnTensorCores::backward(attention, forward, gradient);
    }
    return Base::attend_backward(attention, forward, gradient);
  }

  at::Tensor gradient_norm(const ops::AdamState& state) const override {
    {
      const Launch launch{live(state, state.gradients)};
    }
    return Base::gradient_norm(state);  // Its last sum is ATen's.
  }

  void adam_update(const ops::AdamState& state, const at::Tensor& gradient_scale,
                   const ops::AdamStep& step) const override {
    const at::Tensor each = live(state, state.gradients);
    const auto overwritten =
        std::span(state.overwritten_rows.const_data_ptr<bool>(), state.gradients.size(0));
    const at::Tensor cleared = each.slice(0, std::ranges::count(overwritten, true));
    // The gradients are read, and the weights and two moments are read and written.
    const Launch launch{
        each, each,    each,
        each, each,    each,
        each, cleared, state.weights.is_one() ? at::Tensor() : live(state, state.weights.working)};
    Base::adam_update(state, gradient_scale, step);
  }

 private:
  static at::Tensor copy_in(const nn::Mixed& mixed) {
    return mixed.is_one() ? at::Tensor() : mixed.working;
  }

  /// As many rows as a step updates.
  static at::Tensor live(const ops::AdamState& state, const at::Tensor& rows) {
    return rows.slice(0, 0, ops::LiveRows(state).count);
  }

  bool uses_tensor_cores_;
};

}  // namespace domsweep::simulated
