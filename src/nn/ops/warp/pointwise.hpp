#pragma once

#include "nn/ops/warp/warp.hpp"

// Each operation works on the pack of `n` values at a row and a column.
namespace domsweep::nn::ops::warp {

template <class Thread, int n, class Operation>
struct Pointwise {
  static constexpr int warps = std::min(8, Thread::most_warps);
  static constexpr int columns_per_block = Thread::lanes * n;
  using Shared = NothingShared;

  Operation operation;
  int rows;
  int blocks_across;

  Pointwise(const Operation& what, const at::Tensor& matrix)
      : operation(what),
        rows(static_cast<int>(matrix.size(0))),
        blocks_across(static_cast<int>(blocks_for(matrix.size(1), columns_per_block))) {}

  Index blocks() const { return blocks_for(rows, warps) * blocks_across; }

  DOMSWEEP_ON_DEVICE void operator()(const Thread& thread, Shared& /*shared*/, int block) const {
    const int row = (block / blocks_across * warps) + thread.warp;
    if (row < rows) operation(row, (block % blocks_across * columns_per_block) + (thread.lane * n));
  }
};

template <class T, int n>
struct Load {
  StridedRows<T> values;

  DOMSWEEP_ON_DEVICE Pack<T, n> operator()(int row, int column) const {
    return values.template load<n>(row, column);
  }
};

template <int n>
struct ApplyDropout {
  StridedRows<float> values;
  Mask mask;

  DOMSWEEP_ON_DEVICE void operator()(int row, int column) const {
    const Pack<float, n> pack = values.load<n>(row, column);
    const std::uint32_t key = mask.key_of(row);
    values.store<n>(row, column, [&](int i) { return pack[i] * mask.factor(key, column + i); });
  }
};

/// The standard normal distribution at a point, from one exponential. The tail is formula 26.2.17
/// of Abramowitz and Stegun, which is within 7.5e-8.
struct Normal {
  DOMSWEEP_ON_DEVICE explicit Normal(float x) : density(0.3989422804F * fast_exp(-0.5F * x * x)) {
    const float t = fast_inverse(1 + (0.2316419F * std::fabs(x)));
    float series = 1.330274429F;
    series = (series * t) - 1.821255978F;
    series = (series * t) + 1.781477937F;
    series = (series * t) - 0.356563782F;
    series = (series * t) + 0.319381530F;
    const float tail = density * series * t;
    below = x < 0 ? tail : 1 - tail;
  }

  float density;
  float below;
};

template <int n>
struct GeluAndSlope {
  template <class T>
  DOMSWEEP_ON_DEVICE explicit GeluAndSlope(const Pack<T, n>& x) {
    DOMSWEEP_UNROLL
    for (int i = 0; i < n; ++i) {
      const Normal normal(x[i]);
      value[i] = x[i] * normal.below;
      slope[i] = normal.below + (x[i] * normal.density);
    }
  }

  float value[n];
  float slope[n];
};

template <class T, int n>
struct Gelu {
  StridedRows<T> input;
  StridedRows<T> output;

  DOMSWEEP_ON_DEVICE void operator()(int row, int column) const {
    const Pack<T, n> x = input.template load<n>(row, column);
    output.template store<n>(row, column, [&](int i) { return x[i] * Normal(x[i]).below; });
  }
};

/// Also returns the new gradient, for its column sums.
template <class T, int n>
struct GeluBackward {
  StridedRows<T> input;
  StridedRows<T> gradient;

  DOMSWEEP_ON_DEVICE Pack<float, n> operator()(int row, int column) const {
    const Pack<T, n> x = input.template load<n>(row, column);
    const Pack<T, n> incoming = gradient.template load<n>(row, column);
    const GeluAndSlope<n> gelu(x);
    const auto result = Pack<float, n>::of([&](int i) { return incoming[i] * gelu.slope[i]; });
    gradient.template store<n>(row, column, [&](int i) { return result[i]; });
    input.template store<n>(row, column, [&](int i) { return gelu.value[i]; });
    return result;
  }
};

/// Its columns are the output's.
template <class T, int n>
struct Geglu {
  StridedRows<T> values;
  StridedRows<T> gates;
  StridedRows<T> output;

  DOMSWEEP_ON_DEVICE void operator()(int row, int column) const {
    const Pack<T, n> x = values.template load<n>(row, column);
    const Pack<T, n> gate = gates.template load<n>(row, column);
    output.template store<n>(row, column,
                             [&](int i) { return x[i] * Normal(x[i]).below * gate[i]; });
  }
};

template <class T, int n>
struct GegluBackward {
  StridedRows<T> values;
  StridedRows<T> gates;
  StridedRows<T> gradient;

  DOMSWEEP_ON_DEVICE void operator()(int row, int column) const {
    const Pack<T, n> x = values.template load<n>(row, column);
    const Pack<T, n> gate = gates.template load<n>(row, column);
    const Pack<T, n> incoming = gradient.template load<n>(row, column);
    const GeluAndSlope<n> gelu(x);
    values.template store<n>(row, column,
                             [&](int i) { return incoming[i] * gate[i] * gelu.slope[i]; });
    gates.template store<n>(row, column, [&](int i) { return incoming[i] * gelu.value[i]; });
    gradient.template store<n>(row, column, [&](int i) { return gelu.value[i] * gate[i]; });
  }
};

/// Its columns count the heads' first halves alone.
template <class T, int n>
struct Rotate {
  StridedRows<T> heads;
  StridedRows<float> rotations;
  const std::int32_t* positions;
  float direction;

  DOMSWEEP_ON_DEVICE void operator()(int row, int column) const {
    const int half = rotations.width / 2;
    const int angle = column % half;
    const int first = (2 * column) - angle;
    const Pack<float, n> cosine = rotations.load<n>(positions[row], angle);
    const Pack<float, n> sine = rotations.load<n>(positions[row], half + angle);
    const Pack<T, n> x = heads.template load<n>(row, first);
    const Pack<T, n> y = heads.template load<n>(row, first + half);
    heads.template store<n>(
        row, first, [&](int i) { return (x[i] * cosine[i]) - (direction * y[i] * sine[i]); });
    heads.template store<n>(row, first + half, [&](int i) {
      return (y[i] * cosine[i]) + (direction * x[i] * sine[i]);
    });
  }
};

}  // namespace domsweep::nn::ops::warp
