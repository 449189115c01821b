#pragma once

#include "nn/ops/warp/attention_parts.hpp"

namespace domsweep::nn::ops::warp {

/// A block owns queries. Online softmax takes one pass over the keys, and rescales its sums
/// whenever a larger score appears.
template <class Thread, template <class, class, int> class TilesOf, class T, int head_width>
struct Attend : Blocking<Thread, T, head_width> {
  using Sizes = Blocking<Thread, T, head_width>;
  using Sizes::chunk, Sizes::own_rows, Sizes::threads, Sizes::warps;
  using Tiles = TilesOf<Thread, T, chunk>;
  using Chunk = Staged<T, chunk, head_width>;
  static constexpr int places = Tiles::per_square;

  struct Shared {
    Staged<T, own_rows, head_width> queries;
    Chunk keys;
    Chunk values;
    typename Tiles::Scratch scratch[warps];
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
    const Tiles tiles(thread, shared.scratch[thread.warp]);

    // By place in a square.
    std::uint32_t mask_keys[places];
    float largest[places];
    float totals[places];
    DOMSWEEP_UNROLL
    for (int i = 0; i < places; ++i) {
      const int query = first_query + own + tiles.row(i);
      mask_keys[i] = heads.mask_key(head, query < head.queries ? query : 0);
      largest[i] = -INFINITY;
      totals[i] = 0;
    }
    shared.queries.template fill<threads>(id,
                                          heads.by_query(heads.queries, head).from(first_query));

    Tile<places, head_width> sums;
    for (int first_key = 0; first_key < head.keys; first_key += chunk) {
      if (first_key > 0) thread.sync_block();
      Chunk::template fill<threads>(
          id, shared.keys, heads.keys_in(heads.keys_values, head).from(first_key), shared.values,
          heads.values_in(heads.keys_values, head).from(first_key));
      thread.sync_block();
      if (warp_queries <= 0) continue;

      Tile<places, chunk> scores;
      tiles.template add_dots<head_width, Chunk::stride>(scores, shared.queries.row(own),
                                                         shared.keys.row(0));
      if (heads.bias.data != nullptr) {
        DOMSWEEP_UNROLL
        for (int i = 0; i < scores.size; ++i) {
          scores[i] += *heads.at_distance(heads.bias, head, first_query + own + tiles.row(i),
                                          first_key + tiles.column(i)) *
                       fast_inverse(heads.score_scale);
        }
      }
      float now_largest[places];
      DOMSWEEP_UNROLL
      for (int i = 0; i < scores.size; ++i) {
        const bool is_key = first_key + tiles.column(i) < head.keys;
        scores[i] = is_key ? scores[i] * heads.score_scale : -INFINITY;
        now_largest[i % places] =
            std::fmax(scores[i], i < places ? largest[i % places] : now_largest[i % places]);
      }
      tiles.reduce_rows(now_largest, [](float a, float b) { return std::fmax(a, b); });
      DOMSWEEP_UNROLL
      for (int i = 0; i < places; ++i) {
        const float fade = fast_exp(largest[i] - now_largest[i]);
        largest[i] = now_largest[i];
        totals[i] *= fade;
        DOMSWEEP_UNROLL
        for (int j = i; j < sums.size; j += places) sums[j] *= fade;
        DOMSWEEP_UNROLL
        for (int j = i; j < scores.size; j += places)
          totals[i] += scores[j] = fast_exp(scores[j] - largest[i]);
      }
      if (heads.mask.row_keys != nullptr) {
        DOMSWEEP_UNROLL
        for (int i = 0; i < scores.size; ++i)
          scores[i] *= heads.mask.factor(mask_keys[i % places], first_key + tiles.column(i));
      }
      tiles.template add_weighted<Chunk::stride>(sums, scores, shared.values.row(0));
    }
    if (warp_queries <= 0) return;

    tiles.reduce_rows(totals, [](float a, float b) { return a + b; });
    DOMSWEEP_UNROLL
    for (int i = 0; i < places; ++i) {
      if (tiles.column(i) == 0 && tiles.row(i) < warp_queries)
        heads.log_sum(head, first_query + own + tiles.row(i)) = largest[i] + std::log(totals[i]);
    }
    shared.queries.set(thread, tiles, own,
                       [&](int i) { return sums[i] * fast_inverse(totals[i % places]); });
    shared.queries.write(thread, own, heads.by_query(heads.context, head).from(first_query));
  }
};

}  // namespace domsweep::nn::ops::warp
