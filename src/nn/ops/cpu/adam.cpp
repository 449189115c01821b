#include <cmath>
#include <numeric>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/adam.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/simd-inl.hpp"
#include "nn/ops/live_rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

double gradient_norm_kernel(const AdamState& state) {
  const DenseRows gradients(state.gradients);
  const LiveRows live(state);
  std::vector<float> row_squares(live.count);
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

struct Values {
  Floats weight;
  Floats first;
  Floats second;

  HWY_INLINE void take(const AdamStep& step, Floats gradient) {
    first = hn::MulAdd(splat(step.beta1), hn::Sub(first, gradient), gradient);
    second = hn::MulAdd(splat(step.beta2), second,
                        hn::Mul(splat(1 - step.beta2), hn::Mul(gradient, gradient)));
    const Floats deviation =
        hn::MulAdd(hn::Sqrt(second), splat(step.second_correction), splat(step.epsilon));
    weight = hn::NegMulAdd(splat(step.step_size), hn::Div(first, deviation), weight);
  }
};

struct StateRows {
  explicit StateRows(const AdamState& state)
      : weights(state.weights.fp32), firsts(state.first_moments), seconds(state.second_moments) {}

  HWY_INLINE void update(Index row, const auto& change) const {
    across(weights.width,
           [&, weight = weights[row], first = firsts[row], second = seconds[row]](auto lanes) {
             Values values{lanes.load(weight), lanes.load(first), lanes.load(second)};
             change(values, lanes);
             lanes.store(values.weight, weight);
             lanes.store(values.first, first);
             lanes.store(values.second, second);
           });
  }

  DenseRows weights;
  DenseRows firsts;
  DenseRows seconds;
};

void adam_kernel(const AdamState& state, float gradient_scale, const AdamStep& step) {
  const StateRows rows(state);
  const DenseRows gradients(state.gradients);
  const LiveRows live(state);
  for_each_row(live.count, gradients.width, [&](Index i) {
    rows.update(live[i],
                [step, gradient_scale, gradient = gradients[live[i]]](Values& values, auto lanes) {
                  values.take(step, hn::Mul(lanes.load(gradient), splat(gradient_scale)));
                  lanes.store(splat(0), gradient);
                });
  });
}

void catch_up_kernel(const AdamState& state, std::span<const Lag> lags,
                     std::span<const AdamStep> history) {
  const StateRows rows(state);
  for_each_row(std::ssize(lags), rows.weights.width, [&](Index i) {
    rows.update(lags[i].row,
                [missed = history.last(lags[i].steps)](Values& values, auto /*lanes*/) {
                  for (const AdamStep& step : missed) values.take(step, splat(0));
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
HWY_EXPORT(catch_up_kernel);

void CpuKernels::adam_catch_up(const AdamState& state, std::span<const Lag> lags,
                               std::span<const AdamStep> history) const {
  HWY_DYNAMIC_DISPATCH(catch_up_kernel)(state, lags, history);
}

at::Tensor CpuKernels::gradient_norm(const AdamState& state) const {
  return state.gradients.new_full(
      {}, static_cast<float>(HWY_DYNAMIC_DISPATCH(gradient_norm_kernel)(state)));
}

void CpuKernels::adam_update(const AdamState& state, const at::Tensor& gradient_scale,
                             const AdamStep& step) const {
  HWY_DYNAMIC_DISPATCH(adam_kernel)(state, gradient_scale.item<float>(), step);
}

}  // namespace domsweep::nn::ops
#endif
