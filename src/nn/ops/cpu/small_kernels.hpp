#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <span>

/// What the small models need beside products. All tensors are contiguous fp32 matrices.
namespace domsweep::nn::ops {

enum class Way : unsigned char { forward, backward };

struct RowLink {
  std::int32_t to;
  std::int32_t from;
  float factor;
};

/// sums[to] += factor x source[from]. Backward, `to` and `from` change places.
void add_rows(const at::Tensor& sums, const at::Tensor& source, std::span<const RowLink> links,
              Way way);

/// sums += left x right, where `left` is mostly zeros. It alone may be a transposed view.
/// The width must be a multiple of 160.
void add_sparse_product(const at::Tensor& sums, const at::Tensor& left, const at::Tensor& right);

/// The shape of an image, whose pixels are rows and whose channels are columns.
struct Grid {
  static constexpr std::int64_t patch_side = 5;

  std::int64_t height;
  std::int64_t width;
  std::int64_t channels;

  std::int64_t size() const { return height * width * channels; }
  std::int64_t patch_size() const { return patch_side * patch_side * channels; }
  Grid pooled() const { return {height / 2, width / 2, channels}; }
  Grid convolved(std::int64_t filters) const {
    return {height - patch_side + 1, width - patch_side + 1, filters};
  }
};

/// Copies each patch of the images into a row. Backward, it adds the rows to the images.
void cut_patches(const at::Tensor& images, const at::Tensor& patches, const Grid& grid, Way way);

/// The greatest of each 2 x 2 pixels, and of zero.
at::Tensor relu_and_pool(const at::Tensor& images, const Grid& grid);
at::Tensor relu_and_pool_backward(const at::Tensor& images, const at::Tensor& pooled,
                                  const at::Tensor& gradient, const Grid& grid);

struct LstmStep {
  at::Tensor gates;  ///< Input, forget, candidate and output, side by side.
  at::Tensor cells_before;
  at::Tensor cells;
};

/// Activates the gates in place, and fills in the cells and `hidden`.
void lstm_step(const LstmStep& step, const at::Tensor& hidden);

/// Turns the gates into the gradient before their activation, and carries `d_cells` a step back.
void lstm_step_backward(const LstmStep& step, const at::Tensor& d_hidden,
                        const at::Tensor& d_cells);

}  // namespace domsweep::nn::ops
