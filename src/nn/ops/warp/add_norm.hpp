#pragma once

#include "nn/ops/warp/warp.hpp"

// An item is a row. Each lane writes only the columns that it alone reads.
namespace domsweep::nn::ops::warp {

template <class T>
struct AddNorm {
  Rows<T> branch;
  Rows<T> residual;
  Rows<T> scale;
  Rows<T> shift;
  Rows<T> output;
  float* inverse_deviations;
  float epsilon;
  Mask mask;

  DOMSWEEP_ON_DEVICE float sum_at(Index row, Index column) const {
    return (branch(row, column) * mask(row, column)) + residual(row, column);
  }

  template <class Warp>
  DOMSWEEP_ON_DEVICE void operator()(const Warp& warp, Index row) const {
    const auto width = static_cast<float>(branch.width);
    float sum = 0;
    for (Index column = warp.lane; column < branch.width; column += Warp::size) {
      sum += sum_at(row, column);
    }
    const float mean = warp.sum(sum) / width;

    float squares = 0;
    for (Index column = warp.lane; column < branch.width; column += Warp::size) {
      const float centred = sum_at(row, column) - mean;
      squares += centred * centred;
    }
    const float inverse = 1 / std::sqrt((warp.sum(squares) / width) + epsilon);
    if (warp.lane == 0) inverse_deviations[row] = inverse;

    for (Index column = warp.lane; column < branch.width; column += Warp::size) {
      const float standard = (sum_at(row, column) - mean) * inverse;
      branch.set(row, column, standard);
      output.set(row, column, (standard * scale(0, column)) + shift(0, column));
    }
  }
};

template <class T>
struct AddNormBackward {
  Rows<T> gradient;
  Rows<T> standardized;
  Rows<T> scale;
  const float* inverse_deviations;
  Mask mask;

  template <class Warp>
  DOMSWEEP_ON_DEVICE void operator()(const Warp& warp, Index row) const {
    const auto width = static_cast<float>(gradient.width);
    float sum = 0;
    float projection = 0;
    for (Index column = warp.lane; column < gradient.width; column += Warp::size) {
      const float scaled = gradient(row, column) * scale(0, column);
      sum += scaled;
      projection += scaled * standardized(row, column);
    }
    const float mean = warp.sum(sum) / width;
    const float mean_projection = warp.sum(projection) / width;

    for (Index column = warp.lane; column < gradient.width; column += Warp::size) {
      const float centred = (gradient(row, column) * scale(0, column)) - mean;
      const float result =
          (centred - (standardized(row, column) * mean_projection)) * inverse_deviations[row];
      gradient.set(row, column, result);
      standardized.set(row, column, result * mask(row, column));
    }
  }
};

}  // namespace domsweep::nn::ops::warp
