#include <array>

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
  const Rows to(sums);
  const Rows from(source);
  const bool forward = way == Way::forward;
  for (const RowLink& link : links) {
    across(to.width,
           [sum = to[forward ? link.to : link.from], term = from[forward ? link.from : link.to],
            factor = link.factor](auto lanes) {
             lanes.store(hn::MulAdd(lanes.load(term), splat(factor), lanes.load(sum)), sum);
           });
  }
}

/// Adds `vectors` of each term's row, from `column` on, in registers.
template <Index vectors>
HWY_INLINE void add_terms(float* sum, const Rows& right, std::span<const RowLink> terms,
                          Index column) {
  Floats sums[vectors];
  HWY_UNROLL(10)
  for (Index i = 0; i < vectors; ++i)
    sums[i] = hn::LoadU(floats, sum + column + (i * lane_count()));
  for (const RowLink& term : terms) {
    const float* row = right[term.from] + column;
    HWY_UNROLL(10)
    for (Index i = 0; i < vectors; ++i)
      sums[i] =
          hn::MulAdd(splat(term.factor), hn::LoadU(floats, row + (i * lane_count())), sums[i]);
  }
  HWY_UNROLL(10)
  for (Index i = 0; i < vectors; ++i)
    hn::StoreU(sums[i], floats, sum + column + (i * lane_count()));
}

void sparse_product_kernel(const at::Tensor& sums, const at::Tensor& left,
                           const at::Tensor& right) {
  constexpr Index vectors = 10;
  constexpr Index depth = 64;  // So many rows of the right matrix stay in the cache.
  const Rows to(sums);
  const Rows from(right);
  const float* factors = left.const_data_ptr<float>();
  const Index row_stride = left.stride(0);
  const Index column_stride = left.stride(1);
  TORCH_CHECK(to.width % (vectors * lane_count()) == 0);

  at::parallel_for(0, to.count, 1, [&](Index begin, Index end) {
    std::array<RowLink, depth> terms{};
    for (Index first = 0; first < from.count; first += depth) {
      for (Index row = begin; row < end; ++row) {
        std::size_t count = 0;
        for (Index k = first; k < std::min(from.count, first + depth); ++k) {
          terms[count] = {.from = static_cast<std::int32_t>(k),
                          .factor = factors[(row * row_stride) + (k * column_stride)]};
          count += terms[count].factor != 0 ? 1 : 0;
        }
        for (Index column = 0; count > 0 && column < to.width; column += vectors * lane_count())
          add_terms<vectors>(to[row], from, std::span(terms).first(count), column);
      }
    }
  });
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(add_rows_kernel);
HWY_EXPORT(sparse_product_kernel);

void add_sparse_product(const at::Tensor& sums, const at::Tensor& left, const at::Tensor& right) {
  HWY_DYNAMIC_DISPATCH(sparse_product_kernel)(sums, left, right);
}

void add_rows(const at::Tensor& sums, const at::Tensor& source, std::span<const RowLink> links,
              Way way) {
  HWY_DYNAMIC_DISPATCH(add_rows_kernel)(sums, source, links, way);
}

}  // namespace domsweep::nn::ops
#endif
