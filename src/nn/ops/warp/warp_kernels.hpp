#pragma once

#include "nn/ops/warp/adam.hpp"
#include "nn/ops/warp/add_norm.hpp"
#include "nn/ops/warp/attention.hpp"
#include "nn/ops/warp/pointwise.hpp"

namespace domsweep::nn::ops::warp {

/// The operations in the working precision T, but for the matrix product. None of them waits for
/// the device.
template <class Thread, class T>
class WarpKernels : public Kernels {
 public:
  void add_column_sums(const at::Tensor& sums, const at::Tensor& matrix) const override {
    // A head's matrix is in fp32, and too narrow to matter.
    if (matrix.scalar_type() != c10::CppTypeToScalarType<T>()) {
      Kernels::add_column_sums(sums, matrix);
      return;
    }
    in_packs<8>(fit_packs(8, matrix),
                [&]<int n>() { sum_columns<n>(sums, matrix, Load<T, n>{StridedRows<T>(matrix)}); });
  }

  void apply_dropout(const at::Tensor& values, const Dropout& dropout) const override {
    if (dropout.rate == 0) return;
    in_packs<4>(fit_packs(4, values), [&]<int n>() {
      everywhere<n>(values, ApplyDropout<n>{StridedRows<float>(values), Mask(dropout)});
    });
  }

  at::Tensor gelu(const at::Tensor& input) const override {
    at::Tensor output = at::empty_like(input);
    in_packs<8>(fit_packs(8, input), [&]<int n>() {
      everywhere<n>(input, Gelu<T, n>{StridedRows<T>(input), StridedRows<T>(output)});
    });
    return output;
  }

  void gelu_backward(const at::Tensor& input, const at::Tensor& gradient,
                     const at::Tensor& bias_gradient) const override {
    in_packs<8>(fit_packs(8, input, gradient), [&]<int n>() {
      sum_columns<n>(bias_gradient, input,
                     GeluBackward<T, n>{StridedRows<T>(input), StridedRows<T>(gradient)});
    });
  }

  at::Tensor geglu(const at::Tensor& input) const override {
    const std::vector<at::Tensor> halves = input.chunk(2, 1);
    at::Tensor output = input.new_empty(halves[0].sizes());
    in_packs<8>(fit_packs(8, output), [&]<int n>() {
      everywhere<n>(output, Geglu<T, n>{StridedRows<T>(halves[0]), StridedRows<T>(halves[1]),
                                        StridedRows<T>(output)});
    });
    return output;
  }

  void geglu_backward(const at::Tensor& input, const at::Tensor& gradient) const override {
    const std::vector<at::Tensor> halves = input.chunk(2, 1);
    in_packs<8>(fit_packs(8, gradient), [&]<int n>() {
      everywhere<n>(gradient,
                    GegluBackward<T, n>{StridedRows<T>(halves[0]), StridedRows<T>(halves[1]),
                                        StridedRows<T>(gradient)});
    });
  }

  void rotate(const at::Tensor& heads, const at::Tensor& positions, const at::Tensor& rotations,
              float direction) const override {
    in_packs<4>(fit_packs(4, heads) && fit_packs(8, rotations), [&]<int n>() {
      everywhere<n>(heads.slice(1, 0, heads.size(1) / 2),
                    Rotate<T, n>{StridedRows<T>(heads), StridedRows<float>(rotations),
                                 positions.const_data_ptr<std::int32_t>(), direction});
    });
  }

  void add_norm(const Normalized& result, const at::Tensor& residual, const Affine& affine,
                float epsilon, const Dropout& dropout) const override {
    in_packs<4>(fits_registers(residual), [&]<int n>() {
      using Kernel = AddNorm<Thread, T, n>;
      Thread::launch(blocks_for(residual.size(0), Kernel::warps),
                     Kernel{StridedRows<T>(result.standardized), StridedRows<float>(residual),
                            StridedRows<float>(affine.scale), StridedRows<float>(affine.shift),
                            StridedRows<float>(result.output.fp32),
                            StridedRows<T>(result.output.working), StridedRows<float>(result.sum),
                            result.inverse_deviation.data_ptr<float>(), epsilon, Mask(dropout)});
    });
  }

  void add_norm_backward(const NormalizedGradients& gradients, const Normalized& forward,
                         const at::Tensor& scale, const AddNormSums& sums,
                         const Dropout& dropout) const override {
    const at::Tensor& gradient = gradients.output;
    in_packs<4>(fits_registers(gradient), [&]<int n>() {
      using Kernel = AddNormBackward<Thread, T, n>;
      Thread::launch(
          blocks_for(gradient.size(0), Kernel::warps),
          Kernel{StridedRows<float>(gradient), StridedRows<float>(gradients.sum),
                 StridedRows<T>(forward.standardized), StridedRows<float>(scale),
                 forward.inverse_deviation.data_ptr<float>(), Mask(dropout),
                 sums.affine.scale.data_ptr<float>(), StridedRows<float>(sums.affine.shift).data,
                 StridedRows<float>(sums.branch_bias).data});
    });
  }

  Attended attend(const Attention& attention) const override {
    return PlainAttention::forward(attention);
  }

  Projections attend_backward(const Attention& attention, const Attended& forward,
                              const at::Tensor& gradient) const override {
    return PlainAttention::backward(attention, forward, gradient);
  }

  bool joins_projections() const override { return true; }

  at::Tensor gradient_norm(const AdamState& state) const override {
    const at::Tensor sums = state.gradients.new_empty({LiveRows(state).count});
    in_packs<4>(fit_packs(4, state.gradients), [&]<int n>() {
      using Kernel = SumSquares<Thread, n>;
      Thread::launch(
          blocks_for(sums.size(0), Kernel::warps),
          Kernel{LiveRows(state), StridedRows<float>(state.gradients), sums.data_ptr<float>()});
    });
    return sums.sum().sqrt_();
  }

  void adam_update(const AdamState& state, const at::Tensor& gradient_scale,
                   const AdamStep& step) const override {
    in_packs<4>(fit_packs(4, state.gradients), [&]<int n>() {
      const AdamUpdate<Thread, T, n> kernel{LiveRows(state),
                                            StridedRows<float>(state.weights.fp32),
                                            StridedRows<T>(state.weights.working),
                                            StridedRows<float>(state.gradients),
                                            StridedRows<float>(state.first_moments),
                                            StridedRows<float>(state.second_moments),
                                            state.overwritten_rows.data_ptr<bool>(),
                                            gradient_scale.data_ptr<float>(),
                                            step};
      Thread::launch(kernel.blocks(), kernel);
    });
  }

 private:
  using PlainAttention = TiledAttention<Thread, PlainTiles, T>;

  /// Calls `launch<n>()` if the packs fit, and else `launch<1>()`.
  template <int n, class Launch>
  static void in_packs(bool fit, const Launch& launch) {
    fit ? launch.template operator()<n>() : launch.template operator()<1>();
  }

  static bool fits_registers(const at::Tensor& rows) {
    TORCH_CHECK(rows.size(1) <= widest_encoder_on_gpu, "this encoder is too wide for a GPU");
    return fit_packs(4, rows) && rows.size(1) <= RowShares<Thread, 4>::widest;
  }

  template <int n, class Operation>
  static void everywhere(const at::Tensor& matrix, const Operation& operation) {
    const Pointwise<Thread, n, Operation> kernel(operation, matrix);
    Thread::launch(kernel.blocks(), kernel);
  }

  template <int n, class Source>
  static void sum_columns(const at::Tensor& sums, const at::Tensor& matrix, const Source& source) {
    const SumColumns<Thread, n, Source> kernel{source, sums.data_ptr<float>(),
                                               static_cast<int>(matrix.size(1))};
    Thread::launch(kernel.blocks(matrix.size(0)), kernel);
  }
};

}  // namespace domsweep::nn::ops::warp
