#pragma once

#include <ATen/ops/addmm.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/mm.h>

#include "nn/ops/warp/add_norm.hpp"
#include "nn/ops/warp/attention.hpp"
#include "nn/ops/warp/pointwise.hpp"

namespace domsweep::nn::ops::warp {

/// The operations in the working precision T, where `Warp::launch(items, kernel)` runs a kernel.
/// None of them waits for the device.
template <class Warp, class T>
class WarpKernels : public Kernels {
 public:
  void multiply(const at::Tensor& result, const at::Tensor& left, const at::Tensor& right,
                const at::Tensor& addend) const override {
    at::Tensor out = result;
    if (!addend.defined()) {
      at::mm_out(out, left, right);
    } else if (result.scalar_type() == left.scalar_type()) {
      at::addmm_out(out, addend, left, right);
    } else {
      TORCH_CHECK(addend.is_same(result));
      result.add_(left.mm(right));
    }
  }

  void apply_dropout(const at::Tensor& values, const Dropout& dropout) const override {
    if (dropout.rate > 0) everywhere(values, ApplyDropout<T>{Rows<T>(values), Mask(dropout)});
  }

  at::Tensor gelu(const at::Tensor& input) const override { return at::gelu(input); }

  void gelu_backward(const at::Tensor& input, const at::Tensor& gradient) const override {
    everywhere(input, GeluBackward<T>{Rows<T>(input), Rows<T>(gradient)});
  }

  void add_norm(const Normalized& result, const at::Tensor& residual, const Affine& affine,
                float epsilon, const Dropout& dropout) const override {
    Warp::launch(residual.size(0),
                 AddNorm<T>{Rows<T>(result.standardized), Rows<T>(residual), Rows<T>(affine.scale),
                            Rows<T>(affine.shift), Rows<T>(result.output),
                            result.inverse_deviation.data_ptr<float>(), epsilon, Mask(dropout)});
  }

  void add_norm_backward(const at::Tensor& gradient, const Normalized& forward,
                         const at::Tensor& scale, const Affine& affine_gradients,
                         const Dropout& dropout) const override {
    affine_gradients.scale.add_(gradient.mul(forward.standardized).sum(0, false, at::kFloat));
    affine_gradients.shift.add_(gradient.sum(0, false, at::kFloat));
    Warp::launch(
        gradient.size(0),
        AddNormBackward<T>{Rows<T>(gradient), Rows<T>(forward.standardized), Rows<T>(scale),
                           forward.inverse_deviation.data_ptr<float>(), Mask(dropout)});
  }

  Attended attend(const Attention& attention) const override {
    const at::Tensor& queries = attention.queries;
    const at::Tensor context = at::empty_like(queries);
    const at::Tensor log_sums = queries.new_empty({queries.size(0), attention.heads}, at::kFloat);
    Warp::launch(log_sums.numel(), Attend<T>{Heads<T>(attention, log_sums), Rows<T>(context)});
    return {.context = context, .kept = {log_sums}};
  }

  AttentionGradients attend_backward(const Attention& attention, const Attended& forward,
                                     const at::Tensor& gradient) const override {
    const at::Tensor& log_sums = forward.kept.front();
    const at::Tensor expectations = at::empty_like(log_sums);
    AttentionGradients result{at::empty_like(attention.queries),
                              at::empty_like(attention.keys_values)};
    const AttendBackward<T> shared{
        Heads<T>(attention, log_sums), Rows<T>(forward.context), Rows<T>(gradient),
        Rows<float>(expectations),     Rows<T>(result.queries),  Rows<T>(result.keys_values)};
    Warp::launch(log_sums.numel(), QueryGradients<T>{shared});
    Warp::launch(attention.keys_values.size(0) * attention.heads, KeyValueGradients<T>{shared});
    return result;
  }

  /// By rows first, since one running fp32 sum over a whole model would lose digits.
  at::Tensor gradient_norm(const AdamState& state) const override {
    return state.gradients.norm(2, 1).norm();
  }

  void adam_update(const AdamState& state, const at::Tensor& gradient_scale,
                   const AdamStep& step) const override {
    everywhere(
        state.weights,
        AdamUpdate<T>{Rows<float>(state.weights), Rows<T>(state.working_weights),
                      Rows<float>(state.gradients), Rows<float>(state.first_moments),
                      Rows<float>(state.second_moments), gradient_scale.data_ptr<float>(), step});
  }

 private:
  template <class Operation>
  static void everywhere(const at::Tensor& matrix, const Operation& operation) {
    const Pointwise<Operation> kernel{operation, matrix.size(1)};
    Warp::launch(matrix.size(0) * kernel.items_per_row, kernel);
  }
};

}  // namespace domsweep::nn::ops::warp
