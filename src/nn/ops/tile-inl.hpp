// Products of matrices that fit in cache, where a BLAS call's set-up would cost more than the sums.
#if defined(DOMSWEEP_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DOMSWEEP_TILE_INL
#undef DOMSWEEP_TILE_INL
#else
#define DOMSWEEP_TILE_INL
#endif

#include <hwy/aligned_allocator.h>

#include "nn/ops/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {

/// A strided view of part of a matrix.
struct View {
  float* data;
  Index rows;
  Index columns;
  Index row_stride;
  Index column_stride = 1;

  View transposed() const { return {data, columns, rows, column_stride, row_stride}; }
};

/// Scratch memory whose rows and columns are padded to whole register blocks. The padding holds
/// leftovers, which only ever flow into other padding.
class Tile {
 public:
  static constexpr Index block_rows = 4;

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  float* operator[](Index row) { return values_.data() + (row * stride_); }
  View view() { return {values_.data(), rows_, columns_, stride_}; }

  void load(const View& source) {
    reshape(source.rows, source.columns);
    for (Index row = 0; row < rows_; ++row) {
      const float* from = source.data + (row * source.row_stride);
      float* to = (*this)[row];
      if (source.column_stride == 1) {
        across(columns_, [&](auto lanes) { lanes.store(lanes.load(from), to); });
      } else {
        for (Index i = 0; i < columns_; ++i) to[i] = from[i * source.column_stride];
      }
    }
  }

  void store(const View& destination) {
    for (Index row = 0; row < rows_; ++row) {
      across(columns_,
             [from = (*this)[row], to = destination.data + (row * destination.row_stride)](
                 auto lanes) { lanes.store(lanes.load(from), to); });
    }
  }

  /// Becomes left x right. `left` must be a view of a tile, for the sake of its padding.
  void multiply(const View& left, Tile& right) {
    reshape(left.rows, right.columns_);
    for (Index column = 0; column < columns_; column += 2 * lane_count()) {
      for (Index row = 0; row < rows_; row += block_rows) {
        multiply_block(left, row, right[0] + column, right.stride_, (*this)[row] + column);
      }
    }
  }

 private:
  void reshape(Index rows, Index columns) {
    rows_ = rows;
    columns_ = columns;
    stride_ = round_up(round_up(columns, 2 * lane_count()), block_rows);
    values_.resize(std::max<std::size_t>(values_.size(), round_up(rows, block_rows) * stride_));
  }

  static Index round_up(Index value, Index unit) { return hwy::DivCeil(value, unit) * unit; }

  /// Four rows by two vectors, held in registers. Vectors cannot be put in arrays on every CPU.
  HWY_INLINE void multiply_block(const View& left, Index row, const float* right,
                                 Index right_stride, float* out) const {
    const Index half = lane_count();
    Floats a0 = splat(0), a1 = a0, b0 = a0, b1 = a0, c0 = a0, c1 = a0, d0 = a0, d1 = a0;
    const float* factors = left.data + (row * left.row_stride);
    for (Index k = 0; k < left.columns; ++k, factors += left.column_stride, right += right_stride) {
      const Floats low = hn::Load(floats, right);
      const Floats high = hn::Load(floats, right + half);
      const auto accumulate = [&](Index i, Floats& sum_low, Floats& sum_high) {
        const Floats factor = splat(factors[i * left.row_stride]);
        sum_low = hn::MulAdd(factor, low, sum_low);
        sum_high = hn::MulAdd(factor, high, sum_high);
      };
      accumulate(0, a0, a1);
      accumulate(1, b0, b1);
      accumulate(2, c0, c1);
      accumulate(3, d0, d1);
    }
    const auto put = [&, stride = stride_](Index i, Floats low, Floats high) {
      hn::Store(low, floats, out + (i * stride));
      hn::Store(high, floats, out + (i * stride) + half);
    };
    put(0, a0, a1);
    put(1, b0, b1);
    put(2, c0, c1);
    put(3, d0, d1);
  }

  hwy::AlignedVector<float> values_;
  Index rows_ = 0;
  Index columns_ = 0;
  Index stride_ = 0;
};

}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
