#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/add_norm.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

void add_norm_kernel(const Normalized& result, const at::Tensor& residual, const Affine& affine,
                     float epsilon, const Dropout& dropout) {
  const DenseRows branch(result.standardized);
  const DenseRows residuals(residual);
  const DenseRows output(result.output.fp32);
  const float* scale = affine.scale.const_data_ptr<float>();
  const at::Tensor shifts = affine.shift.defined() ? affine.shift : at::zeros({branch.width});
  const float* shift = shifts.const_data_ptr<float>();
  float* sums = result.sum.defined() ? result.sum.data_ptr<float>() : nullptr;
  auto* inverse_deviations = result.inverse_deviation.data_ptr<float>();
  const DropoutMask mask(dropout);
  const Index width = branch.width;

  for_each_row(branch.count, width, [&](Index row) {
    float* values = branch[row];
    Floats sum = splat(0);
    across(width, [&](auto lanes) {
      const Floats value = hn::MulAdd(lanes.load(values), mask.factors(row, lanes.start),
                                      lanes.load(residuals[row]));
      lanes.store(value, values);
      sum = hn::Add(sum, value);
    });
    const float mean = total(sum) / static_cast<float>(width);
    if (sums != nullptr) std::copy_n(values, width, sums + (row * width));

    Floats squares = splat(0);
    across(width, [&](auto lanes) {
      const Floats centred = hn::Sub(lanes.load(values, mean), splat(mean));
      squares = hn::MulAdd(centred, centred, squares);
    });
    const float inverse = 1 / std::sqrt((total(squares) / static_cast<float>(width)) + epsilon);
    inverse_deviations[row] = inverse;

    across(width, [&](auto lanes) {
      const Floats standard = hn::Mul(hn::Sub(lanes.load(values), splat(mean)), splat(inverse));
      lanes.store(standard, values);
      lanes.store(hn::MulAdd(standard, lanes.load(scale), lanes.load(shift)), output[row]);
    });
  });
}

void add_norm_backward_kernel(const NormalizedGradients& given, const Normalized& forward,
                              const at::Tensor& scale_tensor, const Affine& affine_gradients,
                              const Dropout& dropout) {
  const DenseRows gradients(given.output);
  const float* bypassing = given.sum.defined() ? given.sum.const_data_ptr<float>() : nullptr;
  const DenseRows standardized(forward.standardized);
  const float* scale = scale_tensor.const_data_ptr<float>();
  const float* inverse_deviations = forward.inverse_deviation.const_data_ptr<float>();
  const DropoutMask mask(dropout);
  const Index width = gradients.width;

  const auto backward_row = [&](Index row, float* scale_sum, float* shift_sum) {
    float* incoming = gradients[row];
    float* standard = standardized[row];
    Floats sum = splat(0);
    Floats projection = splat(0);
    across(width, [&](auto lanes) {
      const Floats g = lanes.load(incoming);
      const Floats x = lanes.load(standard);
      lanes.store(hn::MulAdd(g, x, lanes.load(scale_sum)), scale_sum);
      lanes.store(hn::Add(g, lanes.load(shift_sum)), shift_sum);
      const Floats scaled = hn::Mul(g, lanes.load(scale));
      sum = hn::Add(sum, scaled);
      projection = hn::MulAdd(scaled, x, projection);
    });
    const Floats mean = splat(total(sum) / static_cast<float>(width));
    const Floats mean_projection = splat(total(projection) / static_cast<float>(width));
    const Floats inverse = splat(inverse_deviations[row]);
    across(width, [&](auto lanes) {
      const Floats centred = hn::MulSub(lanes.load(incoming), lanes.load(scale), mean);
      Floats result =
          hn::Mul(hn::NegMulAdd(lanes.load(standard), mean_projection, centred), inverse);
      if (bypassing != nullptr) result = hn::Add(result, lanes.load(bypassing + (row * width)));
      lanes.store(result, incoming);
      lanes.store(hn::Mul(result, mask.factors(row, lanes.start)), standard);
    });
  };

  // Partial sums belong to fixed blocks of rows, not to threads, so their order never varies.
  constexpr Index block_rows = 32;
  const Index blocks = hwy::DivCeil(gradients.count, block_rows);
  const at::Tensor partial = at::zeros({blocks, 2 * width});
  const DenseRows sums(partial);
  for_each_row(blocks, block_rows * width, [&](Index block) {
    const Index end = std::min(gradients.count, (block + 1) * block_rows);
    for (Index row = block * block_rows; row < end; ++row) {
      backward_row(row, sums[block], sums[block] + width);
    }
  });
  const at::Tensor summed = partial.sum(0);
  affine_gradients.scale.add_(summed.narrow(0, 0, width));
  if (affine_gradients.shift.defined()) affine_gradients.shift.add_(summed.narrow(0, width, width));
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(add_norm_kernel);
HWY_EXPORT(add_norm_backward_kernel);

void CpuKernels::add_norm(const Normalized& result, const at::Tensor& residual,
                          const Affine& affine, float epsilon, const Dropout& dropout) const {
  HWY_DYNAMIC_DISPATCH(add_norm_kernel)(result, residual, affine, epsilon, dropout);
}

void CpuKernels::add_norm_backward(const NormalizedGradients& gradients, const Normalized& forward,
                                   const at::Tensor& scale, const AddNormSums& sums,
                                   const Dropout& dropout) const {
  HWY_DYNAMIC_DISPATCH(add_norm_backward_kernel)(gradients, forward, scale, sums.affine, dropout);
  if (sums.branch_bias.defined()) add_column_sums(sums.branch_bias, forward.standardized);
}

}  // namespace domsweep::nn::ops
#endif
