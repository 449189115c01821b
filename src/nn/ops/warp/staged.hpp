#pragma once

#include "nn/ops/warp/warp.hpp"

namespace domsweep::nn::ops::warp {

inline constexpr int tile_side = 16;

/// A matrix in shared memory. Its rows are padded, so that they start in different banks.
template <class T, int rows, int columns>
struct alignas(32) Staged {
  static constexpr int n = 16 / sizeof(T);
  static constexpr int stride = columns + n;
  static constexpr int packs_per_row = columns / n;

  DOMSWEEP_ON_DEVICE T* row(int index) { return values + (index * stride); }

  /// Fills two such matrices. Every load is issued before the first is waited for.
  template <int threads>
  DOMSWEEP_ON_DEVICE static void fill(int thread, Staged& first, const StridedRows<T>& first_rows,
                                      Staged& second, const StridedRows<T>& second_rows) {
    constexpr int turns = rows * packs_per_row / threads;
    Pack<T, n> packs[2][turns];
    each_pack<turns, threads>(thread, [&](int turn, int index, int column) {
      packs[0][turn] = first_rows.template load<n>(index, column);
      packs[1][turn] = second_rows.template load<n>(index, column);
    });
    each_pack<turns, threads>(thread, [&](int turn, int index, int column) {
      first.pack_at(index, column) = packs[0][turn];
      second.pack_at(index, column) = packs[1][turn];
    });
  }

  template <int threads>
  DOMSWEEP_ON_DEVICE void fill(int thread, const StridedRows<T>& source) {
    each_pack<rows * packs_per_row / threads, threads>(thread, [&](int, int index, int column) {
      pack_at(index, column) = source.template load<n>(index, column);
    });
  }

  /// Sets a warp's 16 rows from `first` on to `value(i)`, for each value of a tile.
  template <class Thread, class Tiles, class Value>
  DOMSWEEP_ON_DEVICE void set(const Thread& thread, const Tiles& tiles, int first,
                              const Value& value) {
    thread.sync_warp();
    DOMSWEEP_UNROLL
    for (int i = 0; i < columns / tile_side * Tiles::per_square; ++i)
      row(first + tiles.row(i))[tiles.column(i)] = static_cast<T>(value(i));
    thread.sync_warp();
  }

  /// Writes those rows out, in packs that a tile's scattered values would not make.
  template <class Thread>
  DOMSWEEP_ON_DEVICE void write(const Thread& thread, int first, const StridedRows<T>& target) {
    each_pack<tile_side * packs_per_row / Thread::lanes, Thread::lanes>(
        thread.lane, [&](int, int index, int column) {
          target.store_pack(first + index, column, pack_at(first + index, column));
        });
  }

  DOMSWEEP_ON_DEVICE Pack<T, n>& pack_at(int index, int column) {
    return *reinterpret_cast<Pack<T, n>*>(row(index) + column);
  }

  template <int turns, int threads, class Visit>
  DOMSWEEP_ON_DEVICE static void each_pack(unsigned thread, const Visit& visit) {
    DOMSWEEP_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      const unsigned pack = (turn * threads) + thread;
      visit(turn, pack / packs_per_row, pack % packs_per_row * n);
    }
  }

  T values[rows * stride];
};

}  // namespace domsweep::nn::ops::warp
