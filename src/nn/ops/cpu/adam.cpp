#include <cmath>
#include <numeric>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/adam.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

double gradient_norm_kernel(const AdamState& state) {
  const Rows gradients(state.gradients);
  const auto* live = state.live_rows.const_data_ptr<Index>();
  std::vector<float> row_squares(state.live_rows.size(0));
  for_each_row(std::ssize(row_squares), gradients.width, [&](Index i) {
    Floats squares = splat(0);
    across(gradients.width, [&](auto lanes) {
      const Floats gradient = lanes.load(gradients[live[i]]);
      squares = hn::MulAdd(gradient, gradient, squares);
    });
    row_squares[i] = total(squares);
  });
  return std::sqrt(std::accumulate(row_squares.begin(), row_squares.end(), 0.0));
}

void adam_kernel(const AdamState& state, float gradient_scale, const AdamStep& step) {
  const Rows weights(state.weights);
  const Rows gradients(state.gradients);
  const Rows firsts(state.first_moments);
  const Rows seconds(state.second_moments);
  const auto* live = state.live_rows.const_data_ptr<Index>();
  for_each_row(state.live_rows.size(0), weights.width, [&](Index i) {
    across(weights.width, [step, gradient_scale, weight = weights[live[i]],
                           gradient = gradients[live[i]], first = firsts[live[i]],
                           second = seconds[live[i]]](auto lanes) {
      const Floats g = hn::Mul(lanes.load(gradient), splat(gradient_scale));
      const Floats m = hn::MulAdd(splat(step.beta1), hn::Sub(lanes.load(first), g), g);
      const Floats v = hn::MulAdd(splat(step.beta2), lanes.load(second),
                                  hn::Mul(splat(1 - step.beta2), hn::Mul(g, g)));
      const Floats deviation =
          hn::MulAdd(hn::Sqrt(v), splat(step.second_correction), splat(step.epsilon));
      lanes.store(hn::NegMulAdd(splat(step.step_size), hn::Div(m, deviation), lanes.load(weight)),
                  weight);
      lanes.store(m, first);
      lanes.store(v, second);
      lanes.store(splat(0), gradient);
    });
  });
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(gradient_norm_kernel);
HWY_EXPORT(adam_kernel);

at::Tensor CpuKernels::gradient_norm(const AdamState& state) const {
  return state.weights.new_full(
      {}, static_cast<float>(HWY_DYNAMIC_DISPATCH(gradient_norm_kernel)(state)));
}

void CpuKernels::adam_update(const AdamState& state, const at::Tensor& gradient_scale,
                             const AdamStep& step) const {
  HWY_DYNAMIC_DISPATCH(adam_kernel)(state, gradient_scale.item<float>(), step);
}

}  // namespace domsweep::nn::ops
#endif
