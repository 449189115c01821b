#pragma once

#include "nn/ops/warp/warp.hpp"

namespace domsweep::nn::ops::warp {

/// Calls `operation(row, column)` everywhere. An item is part of a row, as whole rows would be too
/// few to fill a GPU.
template <class Operation>
struct Pointwise {
  static constexpr Index item_columns = 256;

  Operation operation;
  Index width;
  Index items_per_row = (width + item_columns - 1) / item_columns;

  template <class Warp>
  DOMSWEEP_ON_DEVICE void operator()(const Warp& warp, Index item) const {
    const Index row = item / items_per_row;
    const Index first = item % items_per_row * item_columns;
    for (Index offset = warp.lane; offset < item_columns; offset += Warp::size) {
      if (first + offset < width) operation(row, first + offset);
    }
  }
};

template <class T>
struct ApplyDropout {
  Rows<T> values;
  Mask mask;

  DOMSWEEP_ON_DEVICE void operator()(Index row, Index column) const {
    values.set(row, column, values(row, column) * mask(row, column));
  }
};

template <class T>
struct GeluBackward {
  Rows<T> input;
  Rows<T> gradient;

  DOMSWEEP_ON_DEVICE void operator()(Index row, Index column) const {
    constexpr float inverse_root_two = 0.7071067812F;
    constexpr float inverse_root_two_pi = 0.3989422804F;
    const float x = input(row, column);
    const float cdf = 0.5F * (1 + std::erf(x * inverse_root_two));
    const float density = inverse_root_two_pi * std::exp(-0.5F * x * x);
    gradient.set(row, column, gradient(row, column) * (cdf + (x * density)));
    input.set(row, column, x * cdf);
  }
};

template <class T>
struct AdamUpdate {
  Rows<float> weights;
  Rows<T> working_weights;
  Rows<float> gradients;
  Rows<float> firsts;
  Rows<float> seconds;
  const float* gradient_scale;
  AdamStep step;

  DOMSWEEP_ON_DEVICE void operator()(Index row, Index column) const {
    const float g = gradients(row, column) * *gradient_scale;
    const float m = (step.beta1 * (firsts(row, column) - g)) + g;
    const float v = (step.beta2 * seconds(row, column)) + ((1 - step.beta2) * g * g);
    const float deviation = (std::sqrt(v) * step.second_correction) + step.epsilon;
    const float weight = weights(row, column) - (step.step_size * m / deviation);
    weights.set(row, column, weight);
    working_weights.set(row, column, weight);
    firsts.set(row, column, m);
    seconds.set(row, column, v);
    gradients.set(row, column, 0);
  }
};

}  // namespace domsweep::nn::ops::warp
