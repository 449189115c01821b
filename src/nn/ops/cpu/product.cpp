// The layers' matrix products. libtorch's BLAS leaves AVX-512 unused on AMD's CPUs, and
// its sums may follow the number of threads.

#include <hwy/cache_control.h>

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/product.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

// A strip of the left matrix stays in the first-level cache while it meets each panel of a block
// of the right one, which stays in the second.
constexpr Index strip_rows = HWY_MAX_BYTES >= 64 ? 12 : 6;
constexpr Index block_depth = 384;
constexpr Index most_panels_in_block = 12;
constexpr Index fewest_panels_in_block = 6;

View view_of(const at::Tensor& matrix) {
  return {matrix.data_ptr<float>(), matrix.size(0), matrix.size(1), matrix.stride(0),
          matrix.stride(1)};
}

struct Copies {
  std::array<Tile, most_panels_in_block> panels;
  Tile strip;
};

/// `out` = `start` + `left` x `right`, on one thread.
HWY_NOINLINE void multiply_part(const View& out, const View& start, const View& left,
                                const View& right, Copies& copies) {
  auto& [panels, strip] = copies;
  const Index panel_count = hwy::DivCeil(out.columns, block_columns());

  for (Index k = 0; k < left.columns; k += block_depth) {
    for (Index panel = 0; panel < panel_count; ++panel) {
      panels[panel].load(right.part(k, block_depth, panel * block_columns(), block_columns()));
    }
    const View& addend = k == 0 ? start : out;
    for (Index row = 0; row < out.rows; row += strip_rows) {
      const View source = left.part(row, strip_rows, k, block_depth);
      const auto meet_panels = [&](Index row_stride,
                                   Index column_stride) __attribute__((always_inline)) {
        for (Index panel = 0; panel < panel_count; ++panel) {
          const Index column = panel * block_columns();
          for (Index i = 0; i < source.rows; ++i) {
            hwy::Prefetch(out.at(row + i, column));
            hwy::Prefetch(out.at(row + i, column + lane_count()));
          }
          multiply_block<strip_rows>(
              strip[0], row_stride, column_stride, panels[panel][0], block_columns(),
              source.columns,
              [&](Index i, Index offset, Floats sum) __attribute__((always_inline)) {
                const Index at = column + offset;
                if (i >= source.rows || at >= out.columns) return;
                const Lanes<false> lanes{at, out.columns - at};
                lanes.store(hn::Add(sum, lanes.load(addend.at(row + i, 0))), out.at(row + i, 0));
              });
        }
      };
      // The strip is copied as it lies, so that neither way needs a transposition.
      if (source.column_stride == 1) {
        strip.load(source, strip_rows, block_depth);
        meet_panels(block_depth, 1);
      } else {
        strip.load(source.transposed(), block_depth, strip_rows);
        meet_panels(1, strip_rows);
      }
    }
  }
}

void product_kernel(const at::Tensor& result, const at::Tensor& addend,
                    const at::Tensor& left_tensor, const at::Tensor& right_tensor) {
  const View out = view_of(result);
  const View start = view_of(addend.expand_as(result));
  const View left = view_of(left_tensor);
  const View right = view_of(right_tensor);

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
      multiply_part(out.part(row, height, column, width), start.part(row, height, column, width),
                    left.part(row, height, 0, left.columns),
                    right.part(0, right.rows, column, width), copies);
    }
  });
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(product_kernel);

void CpuKernels::multiply(const at::Tensor& result, const at::Tensor& left, const at::Tensor& right,
                          const at::Tensor& addend) const {
  HWY_DYNAMIC_DISPATCH(product_kernel)(
      result, addend.defined() ? addend : result.new_zeros({result.size(1)}), left, right);
}

}  // namespace domsweep::nn::ops
#endif
