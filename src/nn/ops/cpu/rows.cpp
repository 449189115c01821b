#include "nn/ops/cpu/small_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/rows.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

void add_rows_kernel(const at::Tensor& sums, const at::Tensor& source,
                     std::span<const RowLink> links, Way way) {
  const DenseRows to(sums);
  const DenseRows from(source);
  const bool forward = way == Way::forward;
  for (const RowLink& link : links) {
    across(to.width,
           [sum = to[forward ? link.to : link.from], term = from[forward ? link.from : link.to],
            factor = link.factor](auto lanes) {
             lanes.store(hn::MulAdd(lanes.load(term), splat(factor), lanes.load(sum)), sum);
           });
  }
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(add_rows_kernel);

void add_rows(const at::Tensor& sums, const at::Tensor& source, std::span<const RowLink> links,
              Way way) {
  HWY_DYNAMIC_DISPATCH(add_rows_kernel)(sums, source, links, way);
}

}  // namespace domsweep::nn::ops
#endif
