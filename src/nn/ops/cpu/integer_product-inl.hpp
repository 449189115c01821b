// The integer product for CPUs without VNNI. Those multiply bytes into 16-bit sums, and widening
// the sums costs as much again. So this widens only once for each four multiplications, and the
// weights must be small enough for that: see `sixteen_bit_load`.
#if defined(DOMSWEEP_INTEGER_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DOMSWEEP_INTEGER_PRODUCT_INL
#undef DOMSWEEP_INTEGER_PRODUCT_INL
#else
#define DOMSWEEP_INTEGER_PRODUCT_INL
#endif

#include <array>
#include <cmath>
#include <span>

#include "nn/ops/cpu/integer_product.hpp"
#include "nn/ops/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {

inline constexpr hn::ScalableTag<std::int32_t> integers;

/// A 32-bit lane holds four bytes, and its halves sum two products each.
inline constexpr Index quad = 4;
inline constexpr Index depth_between_widenings = 16;

/// 255 times this still fits in 16 bits.
inline constexpr float most_sixteen_bit_load = 128;
inline constexpr float weights_in_a_sum = 8;

/// The largest total of the weights of one sign that meet in a 16-bit sum.
inline float sixteen_bit_load(std::span<const float> weights) {
  float largest = 0;
  for (std::size_t first = 0; first < weights.size(); first += depth_between_widenings) {
    std::array<float, quad> sums{};
    std::array<float, quad> sizes{};
    for (Index i = 0; i < depth_between_widenings; ++i) {
      sums[i % quad] += weights[first + i];
      sizes[i % quad] += std::abs(weights[first + i]);
    }
    for (const Index half : {0, 2}) {
      largest =
          std::max(largest, std::abs(sums[half] + sums[half + 1]) + sizes[half] + sizes[half + 1]);
    }
  }
  return largest / 2;
}

class SixteenBitProduct final : public IntegerProduct {
 public:
  static constexpr Index panel_columns = 2 * hn::MaxLanes(integers);

  /// They are int8 [outputs, inputs], in whole panels and whole spans between widenings.
  explicit SixteenBitProduct(const at::Tensor& weights)
      : columns_(weights.size(0)),
        depth_(weights.size(1)),
        panels_(weights.view(at::kInt)
                    .view({-1, panel_columns, depth_ / quad})
                    .transpose(1, 2)
                    .contiguous()) {}

  void multiply(const std::uint8_t* left, Index rows, std::int32_t* sums) const override {
    const auto* panels = static_cast<const std::int8_t*>(panels_.const_data_ptr());
    for (Index column = 0; column < columns_; column += panel_columns) {
      for (Index row = 0; row < rows; row += strip_rows) {
        multiply_strip(left + (row * depth_), panels + (column * depth_),
                       sums + (row * columns_) + column);
      }
    }
  }

 private:
  static constexpr Index strip_rows = 4;
  static constexpr Index results = 2 * strip_rows;
  static constexpr hn::ScalableTag<std::int16_t> shorts{};
  static constexpr hn::ScalableTag<std::int8_t> bytes{};
  static constexpr hn::ScalableTag<std::uint8_t> unsigned_bytes{};

  HWY_INLINE void multiply_strip(const std::uint8_t* strip, const std::int8_t* panel,
                                 std::int32_t* out) const {
    hn::Vec<decltype(integers)> wide[results]{};
    for (Index first = 0; first < depth_; first += depth_between_widenings) {
      hn::Vec<decltype(shorts)> narrow[results]{};
      HWY_UNROLL(4)
      for (Index k = 0; k < depth_between_widenings; k += quad, panel += quad * panel_columns) {
        HWY_UNROLL(8)
        for (Index i = 0; i < results; ++i) {
          std::int32_t four = 0;
          hwy::CopyBytes<quad>(strip + (i / 2 * depth_) + first + k, &four);
          narrow[i] =
              hn::Add(narrow[i], hn::SatWidenMulPairwiseAdd(
                                     shorts, hn::BitCast(unsigned_bytes, hn::Set(integers, four)),
                                     hn::Load(bytes, panel + (i % 2 * hn::MaxLanes(bytes)))));
          asm("" : "+v"(narrow[i].raw));  // Else GCC reorders the sums, and runs out of registers.
        }
      }
      HWY_UNROLL(8)
      for (Index i = 0; i < results; ++i)
        wide[i] =
            hn::Add(wide[i], hn::WidenMulPairwiseAdd(integers, narrow[i], hn::Set(shorts, 1)));
    }
    HWY_UNROLL(8)
    for (Index i = 0; i < results; ++i)
      hn::StoreU(wide[i], integers, out + (i / 2 * columns_) + (i % 2 * lane_count()));
  }

  Index columns_;
  Index depth_;
  at::Tensor panels_;  ///< By panel, then by four inputs, then by column.
};

}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
