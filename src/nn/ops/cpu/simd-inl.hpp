// What the CPU kernels share. Highway compiles this once per instruction set, hence the guard.
#if defined(DOMSWEEP_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DOMSWEEP_SIMD_INL
#undef DOMSWEEP_SIMD_INL
#else
#define DOMSWEEP_SIMD_INL
#endif

#include <ATen/Parallel.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

#include "nn/ops/cpu/cpu_kernels.hpp"
#include "nn/ops/mask_keys.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Index = std::int64_t;
inline constexpr hn::ScalableTag<float> floats;
inline constexpr hn::ScalableTag<std::uint32_t> words;
using Floats = hn::Vec<decltype(floats)>;

HWY_INLINE Index lane_count() { return static_cast<Index>(hn::Lanes(floats)); }
HWY_INLINE Floats splat(float value) { return hn::Set(floats, value); }
HWY_INLINE float total(Floats values) { return hn::ReduceSum(floats, values); }

/// One vector's worth of a row. Past the row's end, loads give `fill` and stores do nothing.
template <bool whole>
struct Lanes {
  Index start;
  Index count;

  HWY_INLINE Floats load(const float* row, float fill = 0) const {
    if constexpr (whole) return hn::LoadU(floats, row + start);
    return hn::LoadNOr(splat(fill), floats, row + start, count);
  }

  HWY_INLINE void store(Floats values, float* row) const {
    if constexpr (whole) {
      hn::StoreU(values, floats, row + start);
    } else {
      hn::StoreN(values, floats, row + start, count);
    }
  }
};

HWY_INLINE void across(Index width, const auto& visit) {
  const Index step = lane_count();
  Index start = 0;
  for (; start + step <= width; start += step) visit(Lanes<true>{start, step});
  if (start < width) visit(Lanes<false>{start, width - start});
}

/// Shares rows among the threads, unless there is too little work to be worth waking them.
void for_each_row(Index rows, Index width, const auto& visit) {
  constexpr Index values_per_thread = 8192;
  at::parallel_for(0, rows, std::max<Index>(1, values_per_thread / width),
                   [&](Index begin, Index end) {
                     for (Index row = begin; row < end; ++row) visit(row);
                   });
}

/// The rows of a contiguous fp32 matrix.
struct DenseRows {
  explicit DenseRows(const at::Tensor& matrix)
      : data(matrix.data_ptr<float>()), count(matrix.size(0)), width(matrix.size(1)) {
    TORCH_CHECK(matrix.is_contiguous());
  }

  float* operator[](Index row) const { return data + (row * width); }

  float* data;
  Index count;
  Index width;
};

struct DropoutMask : MaskKeys {
  using MaskKeys::MaskKeys;

  /// 0 for a dropped value and 1 / (1 - rate) for a kept one, from `column` on.
  HWY_INLINE Floats factors(Index row, Index column) const {
    if (row_keys == nullptr) return splat(1);
    const auto key = static_cast<std::uint32_t>(row_keys[row]) ^ site_key;
    auto bits =
        hn::Add(hn::Iota(words, 0), hn::Set(words, key + static_cast<std::uint32_t>(column)));
    bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), hn::Set(words, first_multiplier));
    bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<15>(bits)), hn::Set(words, second_multiplier));
    const auto dropped = hn::RebindMask(floats, hn::Lt(bits, hn::Set(words, threshold)));
    return hn::IfThenZeroElse(dropped, splat(kept_scale));
  }
};

/// e^x for x <= 0, to about 2e-7 of its value, and 0 where that would be denormal.
HWY_INLINE Floats exp_of_negative(Floats x) {
  const Floats twos = hn::Round(hn::Mul(x, splat(1.44269504F)));
  Floats rest = hn::MulAdd(twos, splat(-0.693359375F), x);  // ln 2, in two parts
  rest = hn::MulAdd(twos, splat(2.12194440e-4F), rest);
  Floats series = splat(1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    series = hn::MulAdd(series, rest, splat(term));
  }
  // Adding 2^23 leaves the biased exponent in the low bits of the float.
  const auto exponent = hn::BitCast(words, hn::Add(twos, splat(0x1p23F + 127)));
  const Floats power = hn::BitCast(floats, hn::ShiftLeft<23>(exponent));
  return hn::IfThenZeroElse(hn::Lt(x, splat(-87)), hn::Mul(series, power));
}

}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
