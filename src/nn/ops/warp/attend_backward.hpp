#pragma once

#include "nn/ops/warp/attention_parts.hpp"

namespace domsweep::nn::ops::warp {

/// The first blocks own keys and values, and the others own queries. Each computes the
/// probabilities again, the former transposed.
///
/// Both kinds work alike on two pairs of matrices. The `scored` pair, queries and keys, gives the
/// scores. The `mixed` pair, the context's gradient and the values, gives the probabilities'
/// gradients.
template <class Thread, template <class, class, int> class TilesOf, class T, int head_width>
struct AttendBackward : Blocking<Thread, T, head_width> {
  using Sizes = Blocking<Thread, T, head_width>;
  using Sizes::chunk, Sizes::own_rows, Sizes::threads, Sizes::warps;
  using Tiles = TilesOf<Thread, T, chunk>;
  using Own = Staged<T, own_rows, head_width>;
  using Chunk = Staged<T, chunk, head_width>;
  static constexpr int resident_blocks =
      std::is_empty_v<typename Tiles::Scratch> && head_width <= 64 ? 3 : 1;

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
    typename Tiles::Scratch scratch[warps];
    Query queries[chunk];
  };

  Heads<T> heads;
  StridedRows<T> context_gradients;
  StridedRows<T> query_gradients;
  StridedRows<T> key_value_gradients;
  int key_blocks;

  AttendBackward(const Heads<T>& forward, const Spans& key_spans, const at::Tensor& gradient,
                 const Projections& result)
      : heads(forward),
        context_gradients(gradient),
        query_gradients(result.queries),
        key_value_gradients(result.keys_values),
        key_blocks(static_cast<int>(blocks_of(key_spans))) {}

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
    const StridedRows<T> context = heads.by_query(heads.context, head);
    const StridedRows<T> gradients = heads.by_query(context_gradients, head);
    for (int query = first + id; query < first + count; query += threads) {
      Query found{INFINITY, 0, 0};  // Past the end, so that its probabilities are zero.
      if (query < head.queries)
        found = {heads.log_sum(head, query), 0, heads.mask_key(head, query)};
      DOMSWEEP_UNROLL
      for (int column = 0; column < head_width; column += Chunk::n) {
        const auto values = context.template load<Chunk::n>(query, column);
        const auto slopes = gradients.template load<Chunk::n>(query, column);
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
    const StridedRows<T> queries = heads.by_query(heads.queries, head);
    const StridedRows<T> keys = heads.keys_in(heads.keys_values, head);
    const StridedRows<T> slopes = heads.by_query(context_gradients, head);
    const StridedRows<T> values = heads.values_in(heads.keys_values, head);
    const int own_count = (owns_keys ? head.keys : head.queries) - first_own;
    const int other_count = owns_keys ? head.queries : head.keys;
    if (own_count <= 0) return;
    const int id = (thread.warp * Thread::lanes) + thread.lane;
    const int own = thread.warp * tile_side;
    const Tiles tiles(thread, shared.scratch[thread.warp]);

    Own::template fill<threads>(id, shared.own_scored, (owns_keys ? keys : queries).from(first_own),
                                shared.own_mixed, (owns_keys ? values : slopes).from(first_own));
    if constexpr (!owns_keys) describe_queries(id, shared, head, first_own, own_rows);

    Tile<Tiles::per_square, head_width> scored_gradients;
    Tile<Tiles::per_square, head_width> value_gradients;
    for (int first = 0; first < other_count; first += chunk) {
      if (first > 0) thread.sync_block();
      Chunk::template fill<threads>(id, shared.scored, (owns_keys ? queries : keys).from(first),
                                    shared.mixed, (owns_keys ? slopes : values).from(first));
      if constexpr (owns_keys) describe_queries(id, shared, head, first, chunk);
      thread.sync_block();
      if (own >= own_count) continue;

      Tile<Tiles::per_square, chunk> scores;
      Tile<Tiles::per_square, chunk> gradients;
      tiles.template add_dots<head_width, Chunk::stride>(scores, shared.own_scored.row(own),
                                                         shared.scored.row(0));
      tiles.template add_dots<head_width, Chunk::stride>(gradients, shared.own_mixed.row(own),
                                                         shared.mixed.row(0));
      const auto query_of = [&](int i) {
        return owns_keys ? first + tiles.column(i) : first_own + own + tiles.row(i);
      };
      const auto key_of = [&](int i) {
        return owns_keys ? first_own + own + tiles.row(i) : first + tiles.column(i);
      };
      if (heads.bias.data != nullptr) {
        DOMSWEEP_UNROLL
        for (int i = 0; i < scores.size; ++i)
          scores[i] += *heads.at_distance(heads.bias, head, query_of(i), key_of(i)) *
                       fast_inverse(heads.score_scale);
      }
      // The scores become the probabilities after dropout, and the gradients become the scores'.
      DOMSWEEP_UNROLL
      for (int i = 0; i < scores.size; ++i) {
        const Query query = shared.queries[owns_keys ? tiles.column(i) : own + tiles.row(i)];
        const int key = key_of(i);
        const float probability =
            key < head.keys ? fast_exp((scores[i] * heads.score_scale) - query.log_sum) : 0;
        const float kept = heads.mask.factor(query.mask_key, key);
        scores[i] = probability * kept;
        gradients[i] = probability * ((gradients[i] * kept) - query.expectation);
      }
      if (!owns_keys && heads.bias_gradient.data != nullptr) {
        DOMSWEEP_UNROLL
        for (int i = 0; i < scores.size; ++i) {
          if (gradients[i] != 0)
            thread.add(heads.at_distance(heads.bias_gradient, head, query_of(i), key_of(i)),
                       gradients[i]);
        }
      }
      tiles.template add_weighted<Chunk::stride>(scored_gradients, gradients, shared.scored.row(0));
      if constexpr (owns_keys)
        tiles.template add_weighted<Chunk::stride>(value_gradients, scores, shared.mixed.row(0));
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
