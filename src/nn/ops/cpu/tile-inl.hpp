// Products of matrices that fit in cache.
#if defined(DOMSWEEP_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DOMSWEEP_TILE_INL
#undef DOMSWEEP_TILE_INL
#else
#define DOMSWEEP_TILE_INL
#endif

#include <hwy/aligned_allocator.h>

#include "nn/ops/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {

/// A strided view of part of a matrix.
struct View {
  float* data;
  Index rows;
  Index columns;
  Index row_stride;
  Index column_stride = 1;

  float* at(Index row, Index column) const {
    return data + (row * row_stride) + (column * column_stride);
  }
  View transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  /// Cut short where it would reach past the edge.
  View part(Index row, Index height, Index column, Index width) const {
    return {at(row, column), std::min(height, rows - row), std::min(width, columns - column),
            row_stride, column_stride};
  }
};

inline View view_of(const at::Tensor& matrix) {
  return {matrix.data_ptr<float>(), matrix.size(0), matrix.size(1), matrix.stride(0),
          matrix.stride(1)};
}

HWY_INLINE auto strided(const float* values, Index row_stride, Index column_stride) {
  return [=](Index row, Index column) {
    return values[(row * row_stride) + (column * column_stride)];
  };
}

HWY_INLINE Index block_columns() { return 2 * lane_count(); }

/// The product's `height` rows by two vectors, summed in registers and handed to
/// `emit(row, column, sums)`. The left matrix is read as `left(row, column)`.
template <Index height, class Arithmetic>
HWY_INLINE void multiply_block(const auto& left, const float* right, Index right_stride,
                               Index depth, const auto& emit) {
  Floats low_sums[height]{};
  Floats high_sums[height]{};
  for (Index k = 0; k < depth; ++k, right += right_stride) {
    const Floats low = hn::Load(floats, right);
    const Floats high = hn::Load(floats, right + lane_count());
    HWY_UNROLL(12)
    for (Index i = 0; i < height; ++i) {
      const Floats factor = splat(left(i, k));
      low_sums[i] = Arithmetic::multiply_add(factor, low, low_sums[i]);
      high_sums[i] = Arithmetic::multiply_add(factor, high, high_sums[i]);
    }
  }
  HWY_UNROLL(12)
  for (Index i = 0; i < height; ++i) {
    emit(i, 0, low_sums[i]);
    emit(i, lane_count(), high_sums[i]);
  }
}

/// Turns a square of as many vectors as lanes, by shuffling its two halves together again and
/// again.
HWY_INLINE void transpose(Floats* vectors) {
  constexpr Index lanes = hn::MaxLanes(floats);
  HWY_UNROLL(4)
  for (Index done = 1; done < lanes; done *= 2) {
    Floats shuffled[lanes];
    HWY_UNROLL(8)
    for (Index i = 0; i < lanes / 2; ++i) {
      shuffled[2 * i] = hn::InterleaveWholeLower(floats, vectors[i], vectors[i + (lanes / 2)]);
      shuffled[(2 * i) + 1] =
          hn::InterleaveWholeUpper(floats, vectors[i], vectors[i + (lanes / 2)]);
    }
    HWY_UNROLL(16)
    for (Index i = 0; i < lanes; ++i) vectors[i] = shuffled[i];
  }
}

/// Scratch memory whose rows and columns are padded to whole register blocks. The padding holds
/// leftovers, which only ever flow into other padding.
class Tile {
 public:
  static constexpr Index block_rows = HWY_MAX_BYTES >= 64 ? 8 : 4;

  float* operator[](Index row) { return values_.data() + (row * stride_); }
  View view() { return {values_.data(), rows_, columns_, stride_}; }

  void load(const View& source) {
    load(source, round_up(source.rows, block_rows), round_up(source.columns, block_columns()));
  }

  /// With room for `height` rows, `stride` apart.
  void load(const View& source, Index height, Index stride) {
    reshape(source.rows, source.columns, height, stride);
    if (source.column_stride != 1) return load_transposed(source);
    for (Index row = 0; row < rows_; ++row) {
      across(columns_, [from = source.at(row, 0), to = (*this)[row]](auto lanes) {
        lanes.store(lanes.load(from), to);
      });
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
  void multiply(const View& left, Tile& right);

  void reshape(Index rows, Index columns, Index height, Index stride) {
    rows_ = rows;
    columns_ = columns;
    stride_ = stride;
    values_.resize(std::max<std::size_t>(values_.size(), height * stride));
  }

 private:
  /// The stride must be of whole vectors.
  void load_transposed(const View& source) {
    constexpr Index lanes = hn::MaxLanes(floats);
    for (Index column = 0; column < columns_; column += lanes) {
      const Index last = std::min(lanes, columns_ - column) - 1;
      across(rows_, [&, stride = stride_, to = values_.data() + column](auto part) {
        Floats square[lanes];
        HWY_UNROLL(16)
        for (Index i = 0; i < lanes; ++i)
          square[i] = part.load(source.at(0, column + std::min(i, last)));
        transpose(square);
        HWY_UNROLL(16)
        for (Index i = 0; i < lanes; ++i) {
          if (i < part.count) hn::Store(square[i], floats, to + ((part.start + i) * stride));
        }
      });
    }
  }

  static Index round_up(Index value, Index unit) { return hwy::DivCeil(value, unit) * unit; }

  hwy::AlignedVector<float> values_;
  Index rows_ = 0;
  Index columns_ = 0;
  Index stride_ = 0;
};

/// How a product copies its factors into tiles, and multiplies them.
struct Fp32 {
  static constexpr Index values_per_float = 1;

  static HWY_INLINE Floats multiply_add(Floats left, Floats right, Floats sum) {
    return hn::MulAdd(left, right, sum);
  }
  static void load_along(Tile& tile, const View& source, Index height, Index stride) {
    tile.load(source, height, stride);
  }
  static void load_down(Tile& tile, const View& source, Index height, Index stride,
                        Tile& /*scratch*/) {
    tile.load(source, height, stride);
  }
};

inline void Tile::multiply(const View& left, Tile& right) {
  reshape(left.rows, right.columns_, round_up(left.rows, block_rows), right.stride_);
  for (Index column = 0; column < columns_; column += block_columns()) {
    for (Index row = 0; row < rows_; row += block_rows) {
      multiply_block<block_rows, Fp32>(
          strided(left.at(row, 0), left.row_stride, left.column_stride), right[0] + column,
          right.stride_, left.columns,
          [out = (*this)[row] + column, stride = stride_](Index i, Index offset, Floats sums) {
            hn::Store(sums, floats, out + (i * stride) + offset);
          });
    }
  }
}

}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
