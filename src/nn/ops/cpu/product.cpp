// The layers' matrix products. libtorch's BLAS leaves AVX-512 unused on AMD's CPUs, and
// its sums may follow the number of threads.

#include "nn/ops/cpu/bfloat16_targets.hpp"

#include <hwy/cache_control.h>

#include <numeric>

#include "nn/ops/cpu/onednn.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/product.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/bfloat16-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

// A strip of the left matrix stays in the first-level cache while it meets each panel of a block
// of the right one, which stays in the second.
constexpr Index strip_rows = HWY_MAX_BYTES >= 64 ? 12 : 6;
// A strip that lies in columns is copied by whole vectors, since AVX2's masked stores are slow.
constexpr Index rows_copied_down = HWY_MAX_BYTES >= 64 ? strip_rows : 8;
constexpr Index block_depth = 384;
constexpr Index most_panels_in_block = 12;
constexpr Index fewest_panels_in_block = 6;

struct Copies {
  std::array<Tile, most_panels_in_block> panels;
  Tile strip;
  Tile scratch;
};

/// One of so many shares of a matrix, into the second-level cache.
HWY_INLINE void prefetch_share(const View& matrix, Index share, Index shares) {
  constexpr Index floats_per_line = 16;
  if (matrix.rows <= 0) return;
  const View lying = matrix.column_stride == 1 ? matrix : matrix.transposed();
  const bool is_wide = lying.columns > lying.rows;
  const Index length = hwy::DivCeil(is_wide ? lying.columns : lying.rows, shares);
  const View part = is_wide ? lying.part(0, lying.rows, share * length, length)
                            : lying.part(share * length, length, 0, lying.columns);
  for (Index row = 0; row < part.rows; ++row) {
    for (Index column = part.columns - 1; column >= 0; column -= floats_per_line)
      __builtin_prefetch(part.at(row, column), 0, 2);
  }
}

/// `out` = `start` + `left` x `right`, on one thread.
template <class Arithmetic>
HWY_NOINLINE void multiply_part(const View& out, const View& start, const View& left,
                                const View& right, Copies& copies) {
  auto& [panels, strip, scratch] = copies;
  const Index panel_count = hwy::DivCeil(out.columns, block_columns());
  constexpr Index depth = block_depth * Arithmetic::values_per_float;

  for (Index k = 0; k < left.columns; k += depth) {
    for (Index panel = 0; panel < panel_count; ++panel) {
      Arithmetic::load_down(panels[panel],
                            right.part(k, depth, panel * block_columns(), block_columns()),
                            block_depth, block_columns(), scratch);
    }
    const View& addend = k == 0 ? start : out;
    for (Index row = 0; row < out.rows; row += strip_rows) {
      const View source = left.part(row, strip_rows, k, depth);
      const View next = left.part(row + strip_rows, rows_copied_down, k, depth);
      const auto meet_panels = [&](Index row_stride,
                                   Index column_stride) __attribute__((always_inline)) {
        for (Index panel = 0; panel < panel_count; ++panel) {
          const View to = out.part(row, strip_rows, panel * block_columns(), block_columns());
          const View from = addend.part(row, strip_rows, panel * block_columns(), block_columns());
          for (Index i = 0; i < to.rows; ++i) {
            hwy::Prefetch(to.data + (i * to.row_stride));
            hwy::Prefetch(to.data + (i * to.row_stride) + lane_count());
          }
          prefetch_share(next, panel, panel_count);
          const bool is_whole = to.rows == strip_rows && to.columns == block_columns();
          multiply_block<strip_rows, Arithmetic>(
              strided(strip[0], row_stride, column_stride), panels[panel][0], block_columns(),
              panels[panel].view().rows,
              [&](Index i, Index offset, Floats sum) __attribute__((always_inline)) {
                const auto finish = [&](auto lanes) __attribute__((always_inline)) {
                  lanes.store(hn::Add(sum, lanes.load(from.data + (i * from.row_stride))),
                              to.data + (i * to.row_stride));
                };
                if (HWY_LIKELY(is_whole)) return finish(Lanes<true>{offset, lane_count()});
                if (i < to.rows && offset < to.columns)
                  finish(Lanes<false>{offset, to.columns - offset});
              });
        }
      };
      // The strip is copied as it lies, so that neither way needs a transposition.
      if (source.column_stride == 1) {
        Arithmetic::load_along(strip, source, strip_rows, block_depth);
        meet_panels(block_depth, 1);
      } else {
        Arithmetic::load_down(strip, left.part(row, rows_copied_down, k, depth).transposed(),
                              block_depth, rows_copied_down, scratch);
        meet_panels(1, rows_copied_down);
      }
    }
  }
}

bool has_bf16_kernel() { return has_bf16; }

void product_kernel(const at::Tensor& result, const at::Tensor& addend,
                    const at::Tensor& left_tensor, const at::Tensor& right_tensor, bool bf16) {
  const View out = view_of(result);
  const View start = view_of(addend.expand_as(result));
  const View left = view_of(left_tensor);
  const View right = view_of(right_tensor);
  const auto multiply = bf16 ? multiply_part<Bf16> : multiply_part<Fp32>;

  const Index threads = at::get_num_threads();
  const Index panels = hwy::DivCeil(out.columns, block_columns());
  Index across = hwy::DivCeil(panels, most_panels_in_block);
  while (across % threads != 0 && panels / (across + 1) >= fewest_panels_in_block) ++across;
  const Index down = threads / std::gcd(threads, across);
  const Index width = hwy::DivCeil(panels, across) * block_columns();
  const Index height = hwy::DivCeil(out.rows, down * strip_rows) * strip_rows;

  at::parallel_for(0, across * down, 1, [&](Index begin, Index end) {
    thread_local Copies copies;
    for (Index item = begin; item < end; ++item) {
      const Index row = item / across * height;
      const Index column = item % across * width;
      if (row >= out.rows || column >= out.columns) continue;
      multiply(out.part(row, height, column, width), start.part(row, height, column, width),
               left.part(row, height, 0, left.columns), right.part(0, right.rows, column, width),
               copies);
    }
  });
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(product_kernel);
HWY_EXPORT(has_bf16_kernel);

void CpuKernels::multiply(const at::Tensor& result, const at::Tensor& left, const at::Tensor& right,
                          const at::Tensor& addend) const {
  share_threads();
  const at::Tensor start = addend.defined() ? addend : result.new_zeros({result.size(1)});
  if (products_ == CpuProducts::onednn) {
    onednn::multiply(result, left, right, start);
  } else {
    HWY_DYNAMIC_DISPATCH(product_kernel)(result, start, left, right, uses_bf16());
  }
}

bool CpuKernels::can_use_bf16() { return HWY_DYNAMIC_DISPATCH(has_bf16_kernel)(); }

}  // namespace domsweep::nn::ops
#endif
