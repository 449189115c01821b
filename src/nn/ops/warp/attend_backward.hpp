#pragma once

#include "nn/ops/warp/attention_parts.hpp"

namespace domsweep::nn::ops::warp {

/// The first blocks own keys and values, and the others own queries. Each computes the
/// probabilities again, the former transposed.
///
/// Both kinds work alike on two pairs of matrices. The `scored` pair, queries and keys, gives the
/// scores. The `mixed` pair, the context's gradient and the values, gives the probabilities'
/// gradients.
template <class Thread, class Tiles, class T, int head_width>
struct AttendBackward : Blocking<Thread, T, head_width> {
  using Sizes = Blocking<Thread, T, head_width>;
  using Sizes::chunk, Sizes::own_rows, Sizes::threads, Sizes::warps;
  using Own = Staged<T, own_rows, head_width>;
  using Chunk = Staged<T, chunk, head_width>;

  struct alignas(16) Query {
    float log_sum;
    float expectation;  ///< The context times its gradient.
    std::uint32_t mask_key;
  };

  struct Shared {
    Own own_scored;
    Own own_mixed;
    Chunk scored;
    Chunk mixed;
    Staged<T, own_rows, chunk> weights;
    alignas(32) float square[tile_side * tile_side];
    Query queries[chunk];
  };

  Heads<T> heads;
  Rows<T> context_gradients;
  Rows<T> query_gradients;
  Rows<T> key_value_gradients;
  int key_blocks;

  AttendBackward(const Attention& attention, const Attended& forward, const at::Tensor& gradient,
                 const Projections& result)
      : heads(attention, forward),
        context_gradients(gradient),
        query_gradients(result.queries),
        key_value_gradients(result.keys_values),
        key_blocks(static_cast<int>(blocks_of(attention.key_spans))) {}

  Index blocks_of(const Spans& spans) const {
    return heads.in_batch * blocks_for(spans.longest, own_rows);
  }
  Index blocks(const Attention& attention) const {
    return key_blocks + blocks_of(attention.query_spans);
  }

  DOMSWEEP_ON_DEVICE void operator()(const Thread& thread, Shared& shared, int block) const {
    if (block < key_blocks) {
      run<true>(thread, shared, block);
    } else {
      run<false>(thread, shared, block - key_blocks);
    }
  }

  DOMSWEEP_ON_DEVICE void describe_queries(int id, Shared& shared, const Head& head, int first,
                                           int count) const {
    const HeadRows<T> context = heads.by_query(heads.context, head);
    const HeadRows<T> gradients = heads.by_query(context_gradients, head);
    for (int query = first + id; query < first + count; query += threads) {
      Query found{INFINITY, 0, 0};  // Past the end, so that its probabilities are zero.
      if (query < head.queries)
        found = {heads.log_sum(head, query), 0, heads.mask_key(head, query)};
      DOMSWEEP_UNROLL
      for (int column = 0; column < head_width; column += Chunk::n) {
        const auto values = context.load(query, column);
        const auto slopes = gradients.load(query, column);
        DOMSWEEP_UNROLL
        for (int i = 0; i < Chunk::n; ++i) found.expectation += values[i] * slopes[i];
      }
      shared.queries[query - first] = found;
    }
  }

  template <bool owns_keys>
  DOMSWEEP_ON_DEVICE void run(const Thread& thread, Shared& shared, int block) const {
    const Head head = heads[block % heads.in_batch];
    const int first_own = block / heads.in_batch * own_rows;
    const HeadRows<T> queries = heads.by_query(heads.queries, head);
    const HeadRows<T> keys = heads.keys_in(heads.keys_values, head);
    const HeadRows<T> slopes = heads.by_query(context_gradients, head);
    const HeadRows<T> values = heads.values_in(heads.keys_values, head);
    const int own_count = (owns_keys ? head.keys : head.queries) - first_own;
    const int other_count = owns_keys ? head.queries : head.keys;
    if (own_count <= 0) return;
    const int id = (thread.warp * Thread::lanes) + thread.lane;
    const int own = thread.warp * tile_side;
    const Tiles tiles(thread, shared.square);

    Own::template fill<threads>(id, shared.own_scored, (owns_keys ? keys : queries).from(first_own),
                                shared.own_mixed, (owns_keys ? values : slopes).from(first_own));
    if constexpr (!owns_keys) describe_queries(id, shared, head, first_own, own_rows);

    typename Tiles::template Tile<head_width> scored_gradients;
    typename Tiles::template Tile<head_width> value_gradients;
    for (int first = 0; first < other_count; first += chunk) {
      if (first > 0) thread.sync_block();
      Chunk::template fill<threads>(id, shared.scored, (owns_keys ? queries : keys).from(first),
                                    shared.mixed, (owns_keys ? slopes : values).from(first));
      if constexpr (owns_keys) describe_queries(id, shared, head, first, chunk);
      thread.sync_block();
      if (own >= own_count) continue;

      typename Tiles::template Tile<chunk> scores;
      typename Tiles::template Tile<chunk> gradients;
      tiles.template add_product<head_width, true>(scores, shared.own_scored.row(own), Own::stride,
                                                   shared.scored.row(0), Chunk::stride);
      tiles.template add_product<head_width, true>(gradients, shared.own_mixed.row(own),
                                                   Own::stride, shared.mixed.row(0), Chunk::stride);
      // The scores become the probabilities after dropout, and the gradients become the scores'.
      DOMSWEEP_UNROLL
      for (int i = 0; i < scores.size; ++i) {
        const Query query = shared.queries[owns_keys ? tiles.column(i) : own + tiles.row(i)];
        const int key = owns_keys ? first_own + own + tiles.row(i) : first + tiles.column(i);
        const float probability =
            key < head.keys ? fast_exp((scores[i] * heads.score_scale) - query.log_sum) : 0;
        const float kept = heads.mask.factor(query.mask_key, key);
        scores[i] = probability * kept;
        gradients[i] = probability * ((gradients[i] * kept) - query.expectation);
      }

      const auto add_weighted = [&](auto& sums, auto& weights, Chunk& rows) {
        shared.weights.set(thread, tiles, own, [&](int i) { return weights[i]; });
        tiles.template add_product<chunk, false>(sums, shared.weights.row(own),
                                                 shared.weights.stride, rows.row(0), Chunk::stride);
      };
      add_weighted(scored_gradients, gradients, shared.scored);
      if constexpr (owns_keys) add_weighted(value_gradients, scores, shared.mixed);
    }
    if (own >= own_count) return;

    shared.own_scored.set(thread, tiles, own,
                          [&](int i) { return scored_gradients[i] * heads.score_scale; });
    if constexpr (owns_keys) {
      shared.own_mixed.set(thread, tiles, own, [&](int i) { return value_gradients[i]; });
      shared.own_scored.write(thread, own,
                              heads.keys_in(key_value_gradients, head).from(first_own));
      shared.own_mixed.write(thread, own,
                             heads.values_in(key_value_gradients, head).from(first_own));
    } else {
      shared.own_scored.write(thread, own, heads.by_query(query_gradients, head).from(first_own));
    }
  }
};

}  // namespace domsweep::nn::ops::warp
