#pragma once

#include "nn/ops/warp/attention_parts.hpp"

namespace domsweep::nn::ops::warp {

/// A block owns queries. Softmax takes one pass over the keys: what is summed so far fades whenever
/// a larger score appears.
template <class Thread, class Tiles, class T, int head_width>
struct Attend : Blocking<Thread, T, head_width> {
  using Sizes = Blocking<Thread, T, head_width>;
  using Sizes::chunk, Sizes::own_rows, Sizes::threads, Sizes::warps;
  using Chunk = Staged<T, chunk, head_width>;
  static constexpr int places = Tiles::per_square;

  /// Where a warp's lanes meet to reduce the rows of a square.
  struct RowReducer {
    /// Makes each of `values` the `combine` of its whole row.
    template <class Combine>
    DOMSWEEP_ON_DEVICE void reduce(const Thread& thread, const Tiles& tiles,
                                   float (&values)[places], const Combine& combine) {
      DOMSWEEP_UNROLL
      for (int i = 0; i < places; ++i) cells[tiles.row(i)][tiles.column(i)] = values[i];
      thread.sync_warp();
      for (int row = thread.lane; row < tile_side; row += Thread::lanes) {
        float result = cells[row][0];
        DOMSWEEP_UNROLL
        for (int column = 1; column < tile_side; ++column)
          result = combine(result, cells[row][column]);
        cells[row][tile_side] = result;
      }
      thread.sync_warp();
      DOMSWEEP_UNROLL
      for (int i = 0; i < places; ++i) values[i] = cells[tiles.row(i)][tile_side];
    }

    float cells[tile_side][tile_side + 1];
  };

  struct Shared {
    Staged<T, own_rows, head_width> queries;
    Chunk keys;
    Chunk values;
    Staged<T, own_rows, chunk> weights;
    alignas(32) float square[tile_side * tile_side];
    RowReducer reducers[warps];
  };

  Heads<T> heads;

  Index blocks(const Attention& attention) const {
    return heads.in_batch * blocks_for(attention.query_spans.longest, own_rows);
  }

  DOMSWEEP_ON_DEVICE void operator()(const Thread& thread, Shared& shared, int block) const {
    const Head head = heads[block % heads.in_batch];
    const int first_query = block / heads.in_batch * own_rows;
    if (first_query >= head.queries) return;
    const int id = (thread.warp * Thread::lanes) + thread.lane;
    const int own = thread.warp * tile_side;
    const int warp_queries = head.queries - first_query - own;
    const Tiles tiles(thread, shared.square);
    RowReducer& reducer = shared.reducers[thread.warp];

    // By place in a square.
    std::uint32_t mask_keys[places];
    float largest[places];
    float totals[places];
    DOMSWEEP_UNROLL
    for (int i = 0; i < places; ++i) {
      const int query = first_query + own + tiles.row(i);
      mask_keys[i] = query < head.queries ? heads.mask_key(head, query) : 0;
      largest[i] = -INFINITY;
      totals[i] = 0;
    }
    shared.queries.template fill<threads>(id,
                                          heads.by_query(heads.queries, head).from(first_query));

    typename Tiles::template Tile<head_width> sums;
    for (int first_key = 0; first_key < head.keys; first_key += chunk) {
      if (first_key > 0) thread.sync_block();
      Chunk::template fill<threads>(
          id, shared.keys, heads.keys_in(heads.keys_values, head).from(first_key), shared.values,
          heads.values_in(heads.keys_values, head).from(first_key));
      thread.sync_block();
      if (warp_queries <= 0) continue;

      typename Tiles::template Tile<chunk> scores;
      tiles.template add_product<head_width, true>(scores, shared.queries.row(own), Chunk::stride,
                                                   shared.keys.row(0), Chunk::stride);
      float now_largest[places];
      DOMSWEEP_UNROLL
      for (int i = 0; i < scores.size; ++i) {
        const bool is_key = first_key + tiles.column(i) < head.keys;
        scores[i] = is_key ? scores[i] * heads.score_scale : -INFINITY;
        now_largest[i % places] =
            std::fmax(scores[i], i < places ? largest[i % places] : now_largest[i % places]);
      }
      reducer.reduce(thread, tiles, now_largest, [](float a, float b) { return std::fmax(a, b); });
      DOMSWEEP_UNROLL
      for (int i = 0; i < places; ++i) {
        const float fade = fast_exp(largest[i] - now_largest[i]);
        largest[i] = now_largest[i];
        totals[i] *= fade;
        DOMSWEEP_UNROLL
        for (int j = i; j < sums.size; j += places) sums[j] *= fade;
      }
      shared.weights.set(thread, tiles, own, [&](int i) {
        const float weight = fast_exp(scores[i] - largest[i % places]);
        totals[i % places] += weight;
        return weight * heads.mask.factor(mask_keys[i % places], first_key + tiles.column(i));
      });
      tiles.template add_product<chunk, false>(sums, shared.weights.row(own), shared.weights.stride,
                                               shared.values.row(0), Chunk::stride);
    }
    if (warp_queries <= 0) return;

    reducer.reduce(thread, tiles, totals, [](float a, float b) { return a + b; });
    DOMSWEEP_UNROLL
    for (int i = 0; i < places; ++i) {
      if (tiles.column(i) == 0 && tiles.row(i) < warp_queries)
        heads.log_sum(head, first_query + own + tiles.row(i)) = largest[i] + std::log(totals[i]);
    }
    shared.queries.set(thread, tiles, own,
                       [&](int i) { return fast_divide(sums[i], totals[i % places]); });
    shared.queries.write(thread, own, heads.by_query(heads.context, head).from(first_query));
  }
};

}  // namespace domsweep::nn::ops::warp
