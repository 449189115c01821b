#include <ATen/ops/empty_like.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/pointwise.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

constexpr float inverse_root_two_pi = 0.3989422804F;

/// The standard normal distribution function at `x`, given bell = e^(-x^2 / 2).
/// Abramowitz and Stegun 7.1.26, which is within 1e-7.
HWY_INLINE Floats normal_cdf(Floats x, Floats bell) {
  const Floats t = hn::Div(splat(1), hn::MulAdd(hn::Abs(x), splat(0.2316418883F), splat(1)));
  Floats series = splat(0.5307027145F);
  for (const float term : {-0.7265760135F, 0.7107068705F, -0.142248368F, 0.127414796F}) {
    series = hn::MulAdd(series, t, splat(term));
  }
  const Floats tail = hn::Mul(hn::Mul(series, t), bell);
  return hn::IfThenElse(hn::Lt(x, splat(0)), tail, hn::Sub(splat(1), tail));
}

HWY_INLINE Floats bell_curve(Floats x) {
  return exp_of_negative(hn::Mul(hn::Mul(x, x), splat(-0.5F)));
}

HWY_INLINE Floats gelu_slope(Floats x, Floats bell, Floats cdf) {
  return hn::MulAdd(hn::Mul(x, bell), splat(inverse_root_two_pi), cdf);
}

void gelu_kernel(const at::Tensor& input, const at::Tensor& output) {
  const DenseRows in(input);
  const DenseRows out(output);
  for_each_row(in.count, in.width, [&](Index row) {
    across(in.width, [from = in[row], to = out[row]](auto lanes) {
      const Floats x = lanes.load(from);
      lanes.store(hn::Mul(x, normal_cdf(x, bell_curve(x))), to);
    });
  });
}

void gelu_backward_kernel(const at::Tensor& input, const at::Tensor& gradient) {
  const DenseRows in(input);
  const DenseRows gradients(gradient);
  for_each_row(in.count, in.width, [&](Index row) {
    across(in.width, [values = in[row], slopes = gradients[row]](auto lanes) {
      const Floats x = lanes.load(values);
      const Floats bell = bell_curve(x);
      const Floats cdf = normal_cdf(x, bell);
      lanes.store(hn::Mul(lanes.load(slopes), gelu_slope(x, bell, cdf)), slopes);
      lanes.store(hn::Mul(x, cdf), values);
    });
  });
}

void geglu_kernel(const at::Tensor& input, const at::Tensor& output) {
  const DenseRows in(input);
  const DenseRows out(output);
  for_each_row(out.count, out.width, [&](Index row) {
    across(out.width, [values = in[row], gates = in[row] + out.width, to = out[row]](auto lanes) {
      const Floats x = lanes.load(values);
      lanes.store(hn::Mul(hn::Mul(x, normal_cdf(x, bell_curve(x))), lanes.load(gates)), to);
    });
  });
}

void geglu_backward_kernel(const at::Tensor& input, const at::Tensor& gradient) {
  const DenseRows in(input);
  const DenseRows out(gradient);
  for_each_row(out.count, out.width, [&](Index row) {
    across(out.width,
           [values = in[row], gates = in[row] + out.width, slopes = out[row]](auto lanes) {
             const Floats x = lanes.load(values);
             const Floats gate = lanes.load(gates);
             const Floats incoming = lanes.load(slopes);
             const Floats bell = bell_curve(x);
             const Floats cdf = normal_cdf(x, bell);
             lanes.store(hn::Mul(hn::Mul(incoming, gate), gelu_slope(x, bell, cdf)), values);
             lanes.store(hn::Mul(hn::Mul(x, cdf), incoming), gates);
             lanes.store(hn::Mul(hn::Mul(x, cdf), gate), slopes);
           });
  });
}

void rotate_kernel(const at::Tensor& heads, const at::Tensor& positions,
                   const at::Tensor& rotations, float direction) {
  const DenseRows table(rotations);
  const auto* position = positions.const_data_ptr<std::int32_t>();
  auto* values = heads.data_ptr<float>();
  const Index half = table.width / 2;
  const Index width = heads.size(1);
  for_each_row(heads.size(0), width, [&, stride = heads.stride(0)](Index row) {
    across(half, [&](auto lanes) {
      const Floats cosine = lanes.load(table[position[row]]);
      const Floats sine = hn::Mul(lanes.load(table[position[row]] + half), splat(direction));
      for (Index column = 0; column < width; column += table.width) {
        float* head = values + (row * stride) + column;
        const Floats x = lanes.load(head);
        const Floats y = lanes.load(head + half);
        lanes.store(hn::NegMulAdd(y, sine, hn::Mul(x, cosine)), head);
        lanes.store(hn::MulAdd(x, sine, hn::Mul(y, cosine)), head + half);
      }
    });
  });
}

void dropout_kernel(const at::Tensor& matrix, const Dropout& dropout) {
  const DenseRows values(matrix);
  const DropoutMask mask(dropout);
  for_each_row(values.count, values.width, [&](Index row) {
    across(values.width, [&](auto lanes) {
      lanes.store(hn::Mul(lanes.load(values[row]), mask.factors(row, lanes.start)), values[row]);
    });
  });
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(gelu_kernel);
HWY_EXPORT(gelu_backward_kernel);
HWY_EXPORT(geglu_kernel);
HWY_EXPORT(geglu_backward_kernel);
HWY_EXPORT(rotate_kernel);
HWY_EXPORT(dropout_kernel);

at::Tensor CpuKernels::gelu(const at::Tensor& input) const {
  at::Tensor output = at::empty_like(input);
  HWY_DYNAMIC_DISPATCH(gelu_kernel)(input, output);
  return output;
}

void CpuKernels::gelu_backward(const at::Tensor& input, const at::Tensor& gradient,
                               const at::Tensor& bias_gradient) const {
  HWY_DYNAMIC_DISPATCH(gelu_backward_kernel)(input, gradient);
  add_column_sums(bias_gradient, gradient);
}

at::Tensor CpuKernels::geglu(const at::Tensor& input) const {
  at::Tensor output = input.new_empty({input.size(0), input.size(1) / 2});
  HWY_DYNAMIC_DISPATCH(geglu_kernel)(input, output);
  return output;
}

void CpuKernels::geglu_backward(const at::Tensor& input, const at::Tensor& gradient) const {
  HWY_DYNAMIC_DISPATCH(geglu_backward_kernel)(input, gradient);
}

void CpuKernels::rotate(const at::Tensor& heads, const at::Tensor& positions,
                        const at::Tensor& rotations, float direction) const {
  HWY_DYNAMIC_DISPATCH(rotate_kernel)(heads, positions, rotations, direction);
}

void CpuKernels::apply_dropout(const at::Tensor& values, const Dropout& dropout) const {
  if (dropout.rate > 0) HWY_DYNAMIC_DISPATCH(dropout_kernel)(values, dropout);
}

}  // namespace domsweep::nn::ops
#endif
