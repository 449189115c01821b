// Patches are read where they lie in the images, and pooled while their sums are in registers.

#include "nn/ops/cpu/bfloat16_targets.hpp"

#include <array>
#include <vector>

#include "nn/ops/cpu/small_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/convolution.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/bfloat16-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

constexpr Index side = Grid::patch_side;

/// Where in an image the four patches start that each pooled pixel chooses among.
std::vector<std::array<Index, 4>> squares_of(const Grid& grid) {
  const Grid pooled = grid.after_filters(1);
  std::vector<std::array<Index, 4>> squares;
  for (Index y = 0; y < 2 * pooled.height; y += 2) {
    for (Index x = 0; x < 2 * pooled.width; x += 2) {
      squares.push_back(
          {grid.at(y, x), grid.at(y, x + 1), grid.at(y + 1, x), grid.at(y + 1, x + 1)});
    }
  }
  return squares;
}

/// One thread's copies of the filters and of the image at hand.
template <class Arithmetic>
class Convolver {
 public:
  explicit Convolver(const Convolution& convolution)
      : grid_(packed(convolution.grid)),
        squares_(squares_of(grid_)),
        images_(convolution.images.view({-1, convolution.grid.size()})),
        bias_(convolution.bias.const_data_ptr<float>()) {
    for (Index y = 0; y < side; ++y) {
      for (Index x = 0; x < side * grid_.channels; ++x) patch_.push_back(grid_.at(y, 0) + x);
    }
    const View filters = view_of(convolution.filters.t());
    for (Index first = 0; first < filters.columns; first += block_columns()) {
      Arithmetic::load_down(panels_.emplace_back(),
                            filters.part(0, filters.rows, first, block_columns()),
                            std::ssize(patch_), block_columns(), image_);
    }
  }

  void convolve(Index image, const DenseRows& greatest, const DenseRows& winners) {
    Arithmetic::load_along(image_, {images_[image], 1, images_.width, images_.width}, 1,
                           grid_.size() + lane_count());
    const Index count = std::ssize(squares_);
    for (Index panel = 0; panel < std::ssize(panels_); ++panel) {
      for (Index first = 0; first < count; first += squares_in_block) {
        // A last block that is short repeats its last square.
        const auto square = [&](Index n) { return std::min(first + n, count - 1); };
        std::array<const float*, Tile::block_rows> starts{};
        for (Index i = 0; i < Tile::block_rows; ++i)
          starts[i] = image_[0] + squares_[square(i / 4)][i % 4];

        Floats sums[2][Tile::block_rows];
        multiply_block<Tile::block_rows, Arithmetic>(
            [&](Index i, Index k) { return starts[i][patch_[k]]; }, panels_[panel][0],
            block_columns(), std::ssize(patch_),
            [&](Index i, Index offset, Floats sum) { sums[offset / lane_count()][i] = sum; });

        for (Index n = 0; n < squares_in_block; ++n) {
          const Index row = (image * count) + square(n);
          for (Index half = 0; half < 2; ++half) {
            const Index column = (panel * block_columns()) + (half * lane_count());
            pool(&sums[half][4 * n], bias_ + column, greatest[row] + column, winners[row] + column);
          }
        }
      }
    }
  }

 private:
  static constexpr Index squares_in_block = Tile::block_rows / 4;

  static Grid packed(const Grid& grid) {
    return {grid.height, grid.width, grid.channels / Arithmetic::values_per_float};
  }

  /// Of patches that tie, the first wins.
  static HWY_INLINE void pool(const Floats* four, const float* bias, float* greatest,
                              float* winners) {
    Floats most = four[0];
    Floats winner = splat(0);
    for (int i = 1; i < 4; ++i) {
      const auto leads = hn::Gt(four[i], most);
      most = hn::IfThenElse(leads, four[i], most);
      winner = hn::IfThenElse(leads, splat(static_cast<float>(i)), winner);
    }
    hn::StoreU(hn::Add(most, hn::LoadU(floats, bias)), floats, greatest);
    hn::StoreU(winner, floats, winners);
  }

  Grid grid_;
  std::vector<std::array<Index, 4>> squares_;
  std::vector<Index> patch_;  ///< Each value's distance from its patch's start.
  DenseRows images_;
  const float* bias_;
  std::vector<Tile> panels_;
  Tile image_;
};

template <class Arithmetic>
void convolve_all(const Convolution& convolution, const Pooled& result) {
  const DenseRows greatest(result.values);
  const DenseRows winners(result.winners);
  TORCH_CHECK(greatest.width % block_columns() == 0);
  at::parallel_for(0, convolution.count(), 1, [&](Index begin, Index end) {
    Convolver<Arithmetic> convolver(convolution);
    for (Index image = begin; image < end; ++image) convolver.convolve(image, greatest, winners);
  });
}

void convolution_kernel(const Convolution& convolution, const Pooled& result, bool bf16) {
  const bool in_pairs = bf16 && convolution.grid.channels % 2 == 0;
  (in_pairs ? convolve_all<Bf16> : convolve_all<Fp32>)(convolution, result);
}

/// A sum of patches or of filters, each times a factor. After a ReLU most factors are zero.
class SparseSum {
 public:
  static constexpr Index capacity = 64;

  void add(const float* start, float factor) {
    terms_[count_] = {start, factor};
    count_ += factor != 0 ? 1 : 0;
  }

  /// Adds the terms to `sum`, and forgets them. The strides are between a patch's lines.
  HWY_INLINE void flush(float* sum, Index sum_stride, Index term_stride, Index line) {
    if (count_ == 0) return;
    across(line, [&](auto lanes) {
      Floats sums[side];
      HWY_UNROLL(5)
      for (Index y = 0; y < side; ++y) sums[y] = lanes.load(sum + (y * sum_stride));
      for (const auto& [start, factor] : std::span(terms_).first(count_)) {
        HWY_UNROLL(5)
        for (Index y = 0; y < side; ++y)
          sums[y] = hn::MulAdd(splat(factor), lanes.load(start + (y * term_stride)), sums[y]);
      }
      HWY_UNROLL(5)
      for (Index y = 0; y < side; ++y) lanes.store(sums[y], sum + (y * sum_stride));
    });
    count_ = 0;
  }

 private:
  struct Term {
    const float* start;
    float factor;
  };

  std::array<Term, capacity> terms_{};
  std::size_t count_ = 0;
};

void filter_gradients_kernel(const at::Tensor& sums, const Convolution& convolution,
                             const Pooled& gradient) {
  const Grid& grid = convolution.grid;
  const Index line = side * grid.channels;
  const DenseRows filters(sums);
  const DenseRows factors(gradient.values);
  const DenseRows winners(gradient.winners);
  const auto squares = squares_of(grid);
  const float* images = convolution.images.const_data_ptr<float>();

  at::parallel_for(0, filters.count, 1, [&](Index begin, Index end) {
    SparseSum sum;
    std::array<std::array<const float*, 4>, SparseSum::capacity> starts{};
    for (Index first = 0; first < factors.count; first += SparseSum::capacity) {
      const Index rows = std::min(SparseSum::capacity, factors.count - first);
      for (Index n = 0; n < rows; ++n) {
        const auto [image, square] = std::div(first + n, std::ssize(squares));
        for (Index i = 0; i < 4; ++i)
          starts[n][i] = images + (image * grid.size()) + squares[square][i];
      }
      for (Index filter = begin; filter < end; ++filter) {
        for (Index n = 0; n < rows; ++n)
          sum.add(starts[n][static_cast<int>(winners[first + n][filter])],
                  factors[first + n][filter]);
        sum.flush(filters[filter], line, grid.at(1, 0), line);
      }
    }
  });
}

void image_gradient_kernel(const at::Tensor& sums, const Convolution& convolution,
                           const Pooled& gradient) {
  const Grid& grid = convolution.grid;
  const Index line = side * grid.channels;
  const DenseRows images(sums.view({-1, grid.size()}));
  const DenseRows filters(convolution.filters);
  const DenseRows factors(gradient.values);
  const DenseRows winners(gradient.winners);
  const auto squares = squares_of(grid);
  TORCH_CHECK(filters.count <= SparseSum::capacity);

  for_each_row(images.count, grid.size(), [&](Index image) {
    std::array<SparseSum, 4> patches;
    Index row = image * std::ssize(squares);
    for (const auto& square : squares) {
      for (Index filter = 0; filter < filters.count; ++filter)
        patches[static_cast<int>(winners[row][filter])].add(filters[filter], factors[row][filter]);
      for (Index i = 0; i < 4; ++i)
        patches[i].flush(images[image] + square[i], grid.at(1, 0), line, line);
      ++row;
    }
  });
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(convolution_kernel);
HWY_EXPORT(filter_gradients_kernel);
HWY_EXPORT(image_gradient_kernel);

Pooled Convolution::forward() const {
  const Grid pooled = grid.after_filters(filters.size(0));
  const at::Tensor values =
      images.new_empty({count() * pooled.height * pooled.width, pooled.channels});
  Pooled result{values, values.new_empty(values.sizes())};
  const bool bf16 = dynamic_cast<const CpuKernels&>(on(images)).uses_bf16();
  HWY_DYNAMIC_DISPATCH(convolution_kernel)(*this, result, bf16);
  return result;
}

void Convolution::add_filter_gradients(const at::Tensor& sums, const Pooled& gradient) const {
  HWY_DYNAMIC_DISPATCH(filter_gradients_kernel)(sums, *this, gradient);
}

at::Tensor Convolution::image_gradient(const Pooled& gradient) const {
  at::Tensor sums = images.new_zeros(images.sizes());
  HWY_DYNAMIC_DISPATCH(image_gradient_kernel)(sums, *this, gradient);
  return sums;
}

}  // namespace domsweep::nn::ops
#endif
