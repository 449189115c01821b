#pragma once

#include "nn/ops/warp/tiles.hpp"

// What attention's two kernels share. A block owns some rows of one head of one sequence, 16 to a
// warp, and passes the sequence's other side through shared memory a chunk at a time. So memory
// stays linear in the length, and no two blocks add to one place.
namespace domsweep::nn::ops::warp {

/// One head of one sequence.
struct Head {
  int index;
  int first_query;
  int queries;
  int first_key;
  int keys;
};

/// An `Attention` as kernels see it. In `keys_values`, the values' heads follow the keys'.
template <class T>
struct Heads {
  Heads(const Attention& attention, const Attended& result, std::int64_t unpadded_width)
      : queries(attention.inputs.queries),
        keys_values(attention.inputs.keys_values),
        context(result.context),
        log_sums(result.log_sums),
        bias(attention.bias),
        bias_gradient(attention.bias_gradient),
        query_offsets(attention.query_spans.offsets.const_data_ptr<std::int32_t>()),
        key_offsets(attention.key_spans.offsets.const_data_ptr<std::int32_t>()),
        count(static_cast<int>(attention.heads)),
        in_batch(count * static_cast<int>(attention.key_spans.offsets.size(0) - 1)),
        width(queries.width / count),
        score_scale(1 / std::sqrt(static_cast<float>(unpadded_width))),
        mask(attention.dropout) {}

  DOMSWEEP_ON_DEVICE Head operator[](int item) const {
    const int sequence = item / count;
    const int first_query = query_offsets[sequence];
    const int first_key = key_offsets[sequence];
    return {item % count, first_query, query_offsets[sequence + 1] - first_query, first_key,
            key_offsets[sequence + 1] - first_key};
  }

  // Of these matrices, or of others shaped like them.
  DOMSWEEP_ON_DEVICE StridedRows<T> by_query(const StridedRows<T>& rows, const Head& head) const {
    return rows.part(head.first_query, head.queries, head.index * width, width);
  }
  DOMSWEEP_ON_DEVICE StridedRows<T> keys_in(const StridedRows<T>& rows, const Head& head) const {
    return rows.part(head.first_key, head.keys, head.index * width, width);
  }
  DOMSWEEP_ON_DEVICE StridedRows<T> values_in(const StridedRows<T>& rows, const Head& head) const {
    return rows.part(head.first_key, head.keys, (count + head.index) * width, width);
  }

  DOMSWEEP_ON_DEVICE float& log_sum(const Head& head, int query) const {
    return log_sums.data[(head.index * log_sums.stride) + head.first_query + query];
  }

  /// In `bias` or its gradient. A query or key past the end gets some place in the table.
  DOMSWEEP_ON_DEVICE static float* at_distance(const StridedRows<float>& table, const Head& head,
                                               int query, int key) {
    const int column = (table.width / 2) + key - query;
    return table.data + (head.index * table.stride) +
           (column >= 0 && column < table.width ? column : 0);
  }

  /// With a key's position, it gives that probability's dropout.
  DOMSWEEP_ON_DEVICE std::uint32_t mask_key(const Head& head, int query) const {
    return mask.key_of(head.first_query + query) + (head.index * MaskKeys::columns_per_head);
  }

  StridedRows<T> queries;
  StridedRows<T> keys_values;
  StridedRows<T> context;
  StridedRows<float> log_sums;
  StridedRows<float> bias;
  StridedRows<float> bias_gradient;
  const std::int32_t* query_offsets;
  const std::int32_t* key_offsets;
  int count;
  int in_batch;
  int width;
  float score_scale;
  Mask mask;
};

/// For heads that are padded with zeros to `head_width`. The sizes keep a block within the 48 KB of
/// shared memory that every card gives unasked.
template <class Thread, class T, int head_width>
struct Blocking {
  static constexpr int chunk = 8192 / (std::max(64, head_width) * sizeof(T));
  static constexpr int warps = std::min(chunk / tile_side, Thread::most_warps);
  static constexpr int threads = warps * Thread::lanes;
  static constexpr int own_rows = warps * tile_side;
};

}  // namespace domsweep::nn::ops::warp
