#pragma once

#include "nn/ops/live_rows.hpp"
#include "nn/ops/warp/warp.hpp"

namespace domsweep::nn::ops::warp {

/// A sum a row, since one running fp32 sum over a whole model would lose digits.
template <class Thread, int n>
struct SumSquares {
  static constexpr int warps = std::min(8, Thread::most_warps);
  static constexpr int packs_in_flight = 4;
  using Shared = NothingShared;

  LiveRows live;
  StridedRows<float> gradients;
  float* sums;

  DOMSWEEP_ON_DEVICE void operator()(const Thread& thread, Shared& /*shared*/, int block) const {
    constexpr int step = Thread::lanes * n;
    const int item = (block * warps) + thread.warp;
    if (item >= live.count) return;
    const int row = live[item];
    float sum = 0;
    for (int first = thread.lane * n; first < gradients.width; first += packs_in_flight * step) {
      DOMSWEEP_UNROLL
      for (int offset = 0; offset < packs_in_flight * step; offset += step) {
        const Pack<float, n> pack = gradients.load<n>(row, first + offset);
        DOMSWEEP_UNROLL
        for (int i = 0; i < n; ++i) sum += pack[i] * pack[i];
      }
    }
    sum = thread.sum(sum);
    if (thread.lane == 0) sums[item] = sum;
  }
};

/// A thread a pack, so that a block's threads walk through memory side by side.
template <class Thread, class T, int n>
struct AdamUpdate {
  static constexpr int warps = std::min(8, Thread::most_warps);
  static constexpr int threads = warps * Thread::lanes;
  using Shared = NothingShared;
  using Floats = Pack<float, n>;

  LiveRows live;
  StridedRows<float> weights;
  StridedRows<T> working_weights;
  StridedRows<float> gradients;
  StridedRows<float> firsts;
  StridedRows<float> seconds;
  const bool* overwritten_rows;
  const float* gradient_scale;
  AdamStep step;

  Index blocks() const { return blocks_for(Index{live.count} * (weights.width / n), threads); }

  DOMSWEEP_ON_DEVICE void operator()(const Thread& thread, Shared& /*shared*/, int block) const {
    const auto pack = (static_cast<unsigned>(block) * threads) +
                      static_cast<unsigned>((thread.warp * Thread::lanes) + thread.lane);
    const auto packs_per_row = static_cast<unsigned>(weights.width / n);
    const auto item = static_cast<int>(pack / packs_per_row);
    const auto column = static_cast<int>(pack % packs_per_row * n);
    if (item >= live.count) return;
    const int row = live[item];

    const Floats gradient = gradients.load<n>(row, column);
    Floats first = firsts.load<n>(row, column);
    Floats second = seconds.load<n>(row, column);
    Floats weight = weights.load<n>(row, column);
    const bool needs_clearing = !overwritten_rows[row];
    DOMSWEEP_UNROLL
    for (int i = 0; i < n; ++i) {
      const float g = gradient[i] * *gradient_scale;
      first.values[i] = (step.beta1 * (first[i] - g)) + g;
      second.values[i] = (step.beta2 * second[i]) + ((1 - step.beta2) * g * g);
      const float deviation = (fast_sqrt(second[i]) * step.second_correction) + step.epsilon;
      weight.values[i] -= step.step_size * first[i] * fast_inverse(deviation);
    }
    firsts.store<n>(row, column, [&](int i) { return first[i]; });
    seconds.store<n>(row, column, [&](int i) { return second[i]; });
    weights.store<n>(row, column, [&](int i) { return weight[i]; });
    if constexpr (!std::is_same_v<T, float>)
      working_weights.template store<n>(row, column, [&](int i) { return weight[i]; });
    if (needs_clearing) gradients.store<n>(row, column, [](int) { return 0.0F; });
  }
};

}  // namespace domsweep::nn::ops::warp
