#pragma once

#include "nn/ops/warp/warp.hpp"

namespace domsweep::nn::ops::warp {

/// Shared memory in which a block's warps add up their rows of `count` matrices. The block then
/// needs one atomic add a column, and those of a warp fall in one cache line.
template <class Thread, int warps, int n, int count>
struct ColumnSums {
  static constexpr int columns = Thread::lanes * n;

  /// All the block's threads call it, each lane with the next `n` columns from `first_column`.
  /// A null sum is skipped.
  DOMSWEEP_ON_DEVICE void add(const Thread& thread, const Pack<float, n> (&values)[count],
                              float* const (&sums)[count], int first_column, int width) {
    DOMSWEEP_UNROLL
    for (int i = 0; i < count; ++i) packs[i][thread.warp][thread.lane] = values[i];
    thread.sync_block();
    for (int column = (thread.warp * Thread::lanes) + thread.lane;
         column < columns && first_column + column < width; column += warps * Thread::lanes) {
      DOMSWEEP_UNROLL
      for (int i = 0; i < count; ++i) {
        float total = 0;
        DOMSWEEP_UNROLL
        for (int warp = 0; warp < warps; ++warp) total += packs[i][warp][column / n][column % n];
        if (sums[i] != nullptr) thread.add(sums[i] + first_column + column, total);
      }
    }
    thread.sync_block();
  }

  Pack<float, n> packs[count][warps][Thread::lanes];
};

/// Adds the column sums of the matrix whose packs `source(row, column)` gives.
template <class Thread, int n, class Source>
struct SumColumns {
  static constexpr int warps = std::min(8, Thread::most_warps);
  static constexpr int block_rows = 16;
  using Shared = ColumnSums<Thread, warps, n, 1>;

  Source source;
  float* sums;
  int width;
  int blocks_across = static_cast<int>(blocks_for(width, Shared::columns));

  Index blocks(Index rows) const { return blocks_for(rows, block_rows) * blocks_across; }

  DOMSWEEP_ON_DEVICE void operator()(const Thread& thread, Shared& shared, int block) const {
    const int first_row = (block / blocks_across * block_rows) + thread.warp;
    const int first_column = block % blocks_across * Shared::columns;
    Pack<float, n> total{};
    DOMSWEEP_UNROLL
    for (int offset = 0; offset < block_rows; offset += warps) {
      const auto pack = source(first_row + offset, first_column + (thread.lane * n));
      total = Pack<float, n>::of([&](int i) { return total[i] + pack[i]; });
    }
    shared.add(thread, {total}, {sums}, first_column, width);
  }
};

}  // namespace domsweep::nn::ops::warp
