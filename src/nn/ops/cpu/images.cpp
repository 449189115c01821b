#include <array>

#include "nn/ops/cpu/small_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/images.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

/// Calls `visit(corner, place)` for each pixel of `result`. `corner` is the row of `images` where
/// its window starts.
void for_each_window(const Rows& images, const Grid& grid, const Grid& result, Index stride,
                     const auto& visit) {
  for_each_row(images.count / (grid.height * grid.width), grid.size(), [&](Index image) {
    for (Index y = 0; y < result.height; ++y) {
      const Index corner = ((image * grid.height) + (stride * y)) * grid.width;
      const Index place = ((image * result.height) + y) * result.width;
      for (Index x = 0; x < result.width; ++x) visit(corner + (stride * x), place + x);
    }
  });
}

void patches_kernel(const at::Tensor& images, const at::Tensor& patches, const Grid& grid,
                    Way way) {
  const Rows pixels(images);
  const Rows rows(patches);
  const Index run = Grid::patch_side * grid.channels;
  for_each_window(pixels, grid, grid.convolved(1), 1, [&](Index corner, Index place) {
    for (Index y = 0; y < Grid::patch_side; ++y) {
      across(run, [way, image = pixels[corner + (y * grid.width)],
                   patch = rows[place] + (y * run)](auto lanes) {
        if (way == Way::forward) return lanes.store(lanes.load(image), patch);
        lanes.store(hn::Add(lanes.load(image), lanes.load(patch)), image);
      });
    }
  });
}

std::array<Index, 4> square_at(Index corner, const Grid& grid) {
  return {corner, corner + 1, corner + grid.width, corner + grid.width + 1};
}

void pool_kernel(const at::Tensor& images, const at::Tensor& pooled, const Grid& grid) {
  const Rows pixels(images);
  const Rows greatest(pooled);
  for_each_window(pixels, grid, grid.pooled(), 2, [&](Index corner, Index place) {
    across(grid.channels, [&](auto lanes) {
      Floats most = splat(0);
      for (const Index pixel : square_at(corner, grid))
        most = hn::Max(most, lanes.load(pixels[pixel]));
      lanes.store(most, greatest[place]);
    });
  });
}

void pool_backward_kernel(const at::Tensor& images, const at::Tensor& pooled,
                          const at::Tensor& gradient, const at::Tensor& result, const Grid& grid) {
  const Rows pixels(images);
  const Rows greatest(pooled);
  const Rows incoming(gradient);
  const Rows outgoing(result);
  for_each_window(pixels, grid, grid.pooled(), 2, [&](Index corner, Index place) {
    across(grid.channels, [&](auto lanes) {
      const Floats most = lanes.load(greatest[place]);
      // Of pixels that tie, the first takes it all.
      Floats left = hn::IfThenElseZero(hn::Gt(most, splat(0)), lanes.load(incoming[place]));
      for (const Index pixel : square_at(corner, grid)) {
        const auto won = hn::Eq(lanes.load(pixels[pixel]), most);
        lanes.store(hn::IfThenElseZero(won, left), outgoing[pixel]);
        left = hn::IfThenZeroElse(won, left);
      }
    });
  });
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(patches_kernel);
HWY_EXPORT(pool_kernel);
HWY_EXPORT(pool_backward_kernel);

void cut_patches(const at::Tensor& images, const at::Tensor& patches, const Grid& grid, Way way) {
  HWY_DYNAMIC_DISPATCH(patches_kernel)(images, patches, grid, way);
}

at::Tensor relu_and_pool(const at::Tensor& images, const Grid& grid) {
  at::Tensor pooled = images.new_empty(
      {images.numel() / grid.size() * grid.pooled().size() / grid.channels, grid.channels});
  HWY_DYNAMIC_DISPATCH(pool_kernel)(images, pooled, grid);
  return pooled;
}

at::Tensor relu_and_pool_backward(const at::Tensor& images, const at::Tensor& pooled,
                                  const at::Tensor& gradient, const Grid& grid) {
  at::Tensor result = images.new_zeros(images.sizes());
  HWY_DYNAMIC_DISPATCH(pool_backward_kernel)(images, pooled, gradient, result, grid);
  return result;
}

}  // namespace domsweep::nn::ops
#endif
