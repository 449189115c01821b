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

/// The shape of an image, whose pixels are rows and whose channels are columns.
struct Grid {
  static constexpr std::int64_t patch_side = 5;

  std::int64_t height;
  std::int64_t width;
  std::int64_t channels;

  std::int64_t size() const { return height * width * channels; }
  std::int64_t patch_size() const { return patch_side * patch_side * channels; }
  std::int64_t at(std::int64_t y, std::int64_t x) const { return ((y * width) + x) * channels; }

  /// Convolved and pooled.
  Grid after_filters(std::int64_t filters) const {
    return {(height - patch_side + 1) / 2, (width - patch_side + 1) / 2, filters};
  }
};

struct Pooled {
  at::Tensor values;   ///< Or their gradient.
  at::Tensor winners;  ///< Which of the four patches gave each value.
};

/// A convolution, and then the greatest of each 2 x 2 pixels.
struct Convolution {
  at::Tensor images;
  Grid grid;
  at::Tensor filters;  ///< A row each, laid out as a patch is. There are 32 or 64.
  at::Tensor bias;

  std::int64_t count() const { return images.numel() / grid.size(); }

  Pooled forward() const;
  void add_filter_gradients(const at::Tensor& sums, const Pooled& gradient) const;
  at::Tensor image_gradient(const Pooled& gradient) const;
};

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
