// A product in bf16 works on tiles whose every float holds two bf16 numbers, neighbours along the
// dimension that is summed over. The sums stay in fp32.
#if defined(DOMSWEEP_BFLOAT16_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DOMSWEEP_BFLOAT16_INL
#undef DOMSWEEP_BFLOAT16_INL
#else
#define DOMSWEEP_BFLOAT16_INL
#endif

#include "nn/ops/cpu/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {

inline constexpr bool has_bf16 = HWY_NATIVE_DOT_BF16 && HWY_ARCH_X86;

#if HWY_NATIVE_DOT_BF16 && HWY_ARCH_X86

struct Bf16 {
  static constexpr Index values_per_float = 2;
  static constexpr hn::ScalableTag<hwy::bfloat16_t> halves{};

  static HWY_INLINE Floats multiply_add(Floats left, Floats right, Floats sum) {
    Floats unused = sum;  // On x86, both products go to the first sum.
    return hn::ReorderWidenMulAccumulate(floats, hn::BitCast(halves, left),
                                         hn::BitCast(halves, right), sum, unused);
  }

  static HWY_INLINE Floats narrow(Floats first, Floats second) {
    return hn::BitCast(floats, hn::OrderedDemote2To(halves, first, second));
  }

  /// Summed along its rows, which are contiguous.
  static void load_along(Tile& tile, const View& source, Index height, Index stride) {
    tile.reshape(source.rows, hwy::DivCeil(source.columns, 2), height, stride);
    for (Index row = 0; row < source.rows; ++row) {
      const float* from = source.at(row, 0);
      float* to = tile[row];
      Index at = 0;
      for (; at + block_columns() <= source.columns; at += block_columns()) {
        hn::StoreU(
            narrow(hn::LoadU(floats, from + at), hn::LoadU(floats, from + at + lane_count())),
            floats, to + (at / 2));
      }
      const Index left = source.columns - at;
      if (left == 0) continue;
      hn::StoreU(narrow(hn::LoadN(floats, from + at, left),
                        hn::LoadN(floats, from + at + lane_count(),
                                  std::max<Index>(0, left - lane_count()))),
                 floats, to + (at / 2));
    }
  }

  /// Summed down its columns.
  static void load_down(Tile& tile, const View& source, Index height, Index stride, Tile& scratch) {
    if (source.column_stride != 1) {
      load_along(scratch, source.transposed(), source.columns, height);
      return tile.load(scratch.view().transposed(), height, stride);
    }
    tile.reshape(hwy::DivCeil(source.rows, 2), source.columns, height, stride);
    for (Index row = 0; row < source.rows; row += 2) {
      across(source.columns, [&, to = tile[row / 2]](auto lanes) {
        const Floats upper = lanes.load(source.at(row, 0));
        const Floats lower = row + 1 < source.rows ? lanes.load(source.at(row + 1, 0)) : splat(0);
        lanes.store(narrow(hn::InterleaveWholeLower(floats, upper, lower),
                           hn::InterleaveWholeUpper(floats, upper, lower)),
                    to);
      });
    }
  }
};

#else

using Bf16 = Fp32;

#endif

}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
