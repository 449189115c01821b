#include "domsweep/nn/vectors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/dot.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After foreach_target.h, so that it is compiled for each instruction set.
#include <hwy/contrib/dot/dot-inl.h>

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

float dot_kernel(const float* left, const float* right, std::size_t size) {
  return hn::Dot::Compute<0>(hn::ScalableTag<float>(), left, right, size);
}

}  // namespace
}  // namespace domsweep::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn {

HWY_EXPORT(dot_kernel);

float dot(std::span<const float> left, std::span<const float> right) {
  return HWY_DYNAMIC_DISPATCH(dot_kernel)(left.data(), right.data(), left.size());
}

}  // namespace domsweep::nn
#endif
