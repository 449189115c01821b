#pragma once

#include "nn/ops/warp/column_sums.hpp"

// A warp holds one row in its registers, and so reads it once.
namespace domsweep::nn::ops::warp {

/// How a row is dealt to a warp's lanes: in `slots` rounds of `n` columns each.
template <class Thread, int n>
struct RowShares {
  /// Packs serve the usual encoders from registers. Single values serve all others, more slowly.
  static constexpr int widest = n > 1 ? 1024 : widest_encoder_on_gpu;
  static constexpr int columns_per_slot = Thread::lanes * n;
  static constexpr int slots = widest / columns_per_slot;

  /// Calls `visit(slot, column)` on all lanes alike, so the last column may lie past the width.
  template <class Visit>
  DOMSWEEP_ON_DEVICE static void each(const Thread& thread, int width, const Visit& visit) {
    if constexpr (n > 1) {
      DOMSWEEP_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        if (slot * columns_per_slot < width)
          visit(slot, (slot * columns_per_slot) + (thread.lane * n));
      }
    } else {
      for (int slot = 0; slot * columns_per_slot < width; ++slot)
        visit(slot, (slot * columns_per_slot) + thread.lane);
    }
  }
};

template <class Thread, class T, int n>
struct AddNorm {
  static constexpr int warps = std::min(4, Thread::most_warps);
  using Shared = NothingShared;
  using Shares = RowShares<Thread, n>;

  StridedRows<T> branch;
  StridedRows<float> residual;
  StridedRows<float> scale;
  StridedRows<float> shift;
  StridedRows<float> output;
  StridedRows<T> working_output;
  StridedRows<float> sums;
  float* inverse_deviations;
  float epsilon;
  Mask mask;

  DOMSWEEP_ON_DEVICE void operator()(const Thread& thread, Shared& /*shared*/, int block) const {
    const int row = (block * warps) + thread.warp;
    const int width = branch.width;
    if (row >= branch.count) return;
    const std::uint32_t key = mask.key_of(row);
    Pack<T, n> added[Shares::slots];
    Pack<float, n> values[Shares::slots];
    Pack<float, n> scales[Shares::slots];
    Pack<float, n> shifts[Shares::slots];
    Shares::each(thread, width, [&](int slot, int column) {
      added[slot] = branch.template load<n>(row, column);
      values[slot] = residual.load<n>(row, column);
      scales[slot] = scale.load<n>(0, column);
      shifts[slot] = shift.load<n>(0, column);
    });

    float sum = 0;
    Shares::each(thread, width, [&](int slot, int column) {
      DOMSWEEP_UNROLL
      for (int i = 0; i < n; ++i)
        sum += values[slot].values[i] += added[slot][i] * mask.factor(key, column + i);
      sums.store_pack(row, column, values[slot]);
    });
    const float mean = thread.sum(sum) / static_cast<float>(width);

    float squares = 0;
    Shares::each(thread, width, [&](int slot, int column) {
      DOMSWEEP_UNROLL
      for (int i = 0; i < n; ++i) {
        const float centred = values[slot].values[i] -= mean;
        if (column < width) squares += centred * centred;
      }
    });
    const float inverse =
        1 / std::sqrt((thread.sum(squares) / static_cast<float>(width)) + epsilon);
    if (thread.lane == 0) inverse_deviations[row] = inverse;

    Shares::each(thread, width, [&](int slot, int column) {
      const auto standard = [&](int i) { return values[slot][i] * inverse; };
      const auto result = [&](int i) { return (standard(i) * scales[slot][i]) + shifts[slot][i]; };
      branch.template store<n>(row, column, standard);
      output.store<n>(row, column, result);
      if constexpr (!std::is_same_v<T, float>)
        working_output.template store<n>(row, column, result);
    });
  }
};

template <class Thread, class T, int n>
struct AddNormBackward {
  static constexpr int warps = std::min(8, Thread::most_warps);
  using Shared = ColumnSums<Thread, warps, n, 3>;
  using Shares = RowShares<Thread, n>;
  using Floats = Pack<float, n>;

  StridedRows<float> gradient;
  StridedRows<float> bypassing;
  StridedRows<T> standardized;
  StridedRows<float> scale;
  const float* inverse_deviations;
  Mask mask;
  float* scale_gradient;
  float* shift_gradient;
  float* branch_bias_gradient;

  DOMSWEEP_ON_DEVICE void operator()(const Thread& thread, Shared& shared, int block) const {
    const int row = (block * warps) + thread.warp;
    const int width = gradient.width;
    // A warp past the last row adds zeros, since the block's sums need all its warps.
    const float inverse = row < gradient.count ? inverse_deviations[row] : 0;
    const std::uint32_t key = row < gradient.count ? mask.key_of(row) : 0;
    Floats incoming[Shares::slots];
    Pack<T, n> standard[Shares::slots];
    Floats scales[Shares::slots];
    Shares::each(thread, width, [&](int slot, int column) {
      incoming[slot] = gradient.load<n>(row, column);
      standard[slot] = standardized.template load<n>(row, column);
      scales[slot] = scale.load<n>(0, column);
    });

    float sum = 0;
    float projection = 0;
    Shares::each(thread, width, [&](int slot, int /*column*/) {
      DOMSWEEP_UNROLL
      for (int i = 0; i < n; ++i) {
        sum += incoming[slot][i] * scales[slot][i];
        projection += incoming[slot][i] * scales[slot][i] * standard[slot][i];
      }
    });
    const float mean = thread.sum(sum) / static_cast<float>(width);
    const float mean_projection = thread.sum(projection) / static_cast<float>(width);

    Shares::each(thread, width, [&](int slot, int column) {
      const Floats bypassed = bypassing.load<n>(row, column);
      const Floats residual = Floats::of([&](int i) {
        const float centred = (incoming[slot][i] * scales[slot][i]) - mean;
        return ((centred - (standard[slot][i] * mean_projection)) * inverse) + bypassed[i];
      });
      const Floats branch =
          Floats::of([&](int i) { return residual[i] * mask.factor(key, column + i); });
      gradient.store<n>(row, column, [&](int i) { return residual[i]; });
      standardized.template store<n>(row, column, [&](int i) { return branch[i]; });
      shared.add(thread,
                 {Floats::of([&](int i) { return incoming[slot][i] * standard[slot][i]; }),
                  incoming[slot], branch},
                 {scale_gradient, shift_gradient, branch_bias_gradient}, slot * Shared::columns,
                 width);
    });
  }
};

}  // namespace domsweep::nn::ops::warp
