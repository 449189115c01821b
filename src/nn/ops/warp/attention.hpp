#pragma once

#include "nn/ops/warp/warp.hpp"

// Attention for the precisions and cards that FlashAttention does not serve. An item is one head
// of one row.
namespace domsweep::nn::ops::warp {

inline constexpr Index max_head_width = 128;

/// One head's part of a row, spread over a warp's registers.
template <class Warp>
struct HeadVector {
  static constexpr int slots = (max_head_width + Warp::size - 1) / Warp::size;
  float values[slots]{};

  DOMSWEEP_ON_DEVICE float dot(const Warp& warp, const HeadVector& other) const {
    float sum = 0;
    for (int slot = 0; slot < slots; ++slot) sum += values[slot] * other.values[slot];
    return warp.sum(sum);
  }

  /// Becomes `kept` x itself + `factor` x `other`.
  DOMSWEEP_ON_DEVICE void blend(float kept, float factor, const HeadVector& other) {
    for (int slot = 0; slot < slots; ++slot) {
      values[slot] = (kept * values[slot]) + (factor * other.values[slot]);
    }
  }
};

/// What the three kernels share. In `keys_values`, the values' heads follow the keys'.
template <class T>
struct Heads {
  Heads(const Attention& attention, const at::Tensor& log_sum_tensor)
      : queries(attention.queries),
        keys_values(attention.keys_values),
        log_sums(log_sum_tensor),
        query_offsets(attention.query_spans.offsets.const_data_ptr<std::int32_t>()),
        query_owners(attention.query_spans.owners.const_data_ptr<std::int32_t>()),
        key_offsets(attention.key_spans.offsets.const_data_ptr<std::int32_t>()),
        key_owners(attention.key_spans.owners.const_data_ptr<std::int32_t>()),
        count(attention.heads),
        width(queries.width / count),
        score_scale(1 / std::sqrt(static_cast<float>(width))),
        mask(attention.dropout) {
    TORCH_CHECK(width <= max_head_width, "on a GPU, attention heads can be up to 128 wide");
  }

  template <class Warp>
  DOMSWEEP_ON_DEVICE HeadVector<Warp> load(const Warp& warp, const Rows<T>& rows, Index row,
                                           Index head) const {
    HeadVector<Warp> vector;
    for (int slot = 0; slot < HeadVector<Warp>::slots; ++slot) {
      const Index column = (Index{slot} * Warp::size) + warp.lane;
      if (column < width) vector.values[slot] = rows(row, (head * width) + column);
    }
    return vector;
  }

  template <class Warp>
  DOMSWEEP_ON_DEVICE void store(const Warp& warp, const HeadVector<Warp>& vector,
                                const Rows<T>& rows, Index row, Index head) const {
    for (int slot = 0; slot < HeadVector<Warp>::slots; ++slot) {
      const Index column = (Index{slot} * Warp::size) + warp.lane;
      if (column < width) rows.set(row, (head * width) + column, vector.values[slot]);
    }
  }

  DOMSWEEP_ON_DEVICE float kept(Index query, Index head, Index key) const {
    const Index position = key - key_offsets[query_owners[query]];
    return mask(query, (head * MaskKeys::columns_per_head) + position);
  }

  Rows<T> queries;
  Rows<T> keys_values;
  Rows<float> log_sums;  ///< [queries, heads]: the log of softmax's denominator.
  const std::int32_t* query_offsets;
  const std::int32_t* query_owners;
  const std::int32_t* key_offsets;
  const std::int32_t* key_owners;
  Index count;
  Index width;
  float score_scale;
  Mask mask;
};

template <class T>
struct Attend {
  Heads<T> heads;
  Rows<T> context;

  template <class Warp>
  DOMSWEEP_ON_DEVICE void operator()(const Warp& warp, Index item) const {
    const Index row = item / heads.count;
    const Index head = item % heads.count;
    const std::int32_t* keys = heads.key_offsets + heads.query_owners[row];
    const auto query = heads.load(warp, heads.queries, row, head);

    // Softmax in one pass: what is summed so far fades whenever a larger score appears.
    float largest = -INFINITY;
    float total = 0;
    HeadVector<Warp> sum;
    for (Index key = keys[0]; key < keys[1]; ++key) {
      const float score =
          heads.score_scale * query.dot(warp, heads.load(warp, heads.keys_values, key, head));
      const float now_largest = std::fmax(largest, score);
      const float fade = std::exp(largest - now_largest);
      const float weight = std::exp(score - now_largest);
      largest = now_largest;
      total = (fade * total) + weight;
      sum.blend(fade, weight * heads.kept(row, head, key),
                heads.load(warp, heads.keys_values, key, heads.count + head));
    }
    sum.blend(1 / total, 0, {});
    heads.store(warp, sum, context, row, head);
    if (warp.lane == 0) heads.log_sums.set(row, head, largest + std::log(total));
  }
};

/// Two passes, over the queries and then over the keys, so that no two warps add to one place.
template <class T>
struct AttendBackward {
  Heads<T> heads;
  Rows<T> context;
  Rows<T> context_gradients;
  Rows<float> expectations;  ///< [queries, heads]: the context times its gradient.
  Rows<T> query_gradients;
  Rows<T> key_value_gradients;

  struct Pair {
    float probability;  ///< After dropout.
    float score_gradient;
  };

  DOMSWEEP_ON_DEVICE Pair pair(Index row, Index head, Index key, float query_key,
                               float gradient_value, float expectation) const {
    const float probability = std::exp((heads.score_scale * query_key) - heads.log_sums(row, head));
    const float kept = heads.kept(row, head, key);
    return {probability * kept,
            probability * ((gradient_value * kept) - expectation) * heads.score_scale};
  }
};

template <class T>
struct QueryGradients : AttendBackward<T> {
  template <class Warp>
  DOMSWEEP_ON_DEVICE void operator()(const Warp& warp, Index item) const {
    const Heads<T>& all = this->heads;
    const Index row = item / all.count;
    const Index head = item % all.count;
    const std::int32_t* keys = all.key_offsets + all.query_owners[row];
    const auto query = all.load(warp, all.queries, row, head);
    const auto gradient = all.load(warp, this->context_gradients, row, head);
    const float expectation = gradient.dot(warp, all.load(warp, this->context, row, head));
    if (warp.lane == 0) this->expectations.set(row, head, expectation);

    HeadVector<Warp> sum;
    for (Index key_row = keys[0]; key_row < keys[1]; ++key_row) {
      const auto key = all.load(warp, all.keys_values, key_row, head);
      const auto value = all.load(warp, all.keys_values, key_row, all.count + head);
      const auto found = this->pair(row, head, key_row, query.dot(warp, key),
                                    gradient.dot(warp, value), expectation);
      sum.blend(1, found.score_gradient, key);
    }
    all.store(warp, sum, this->query_gradients, row, head);
  }
};

template <class T>
struct KeyValueGradients : AttendBackward<T> {
  template <class Warp>
  DOMSWEEP_ON_DEVICE void operator()(const Warp& warp, Index item) const {
    const Heads<T>& all = this->heads;
    const Index key_row = item / all.count;
    const Index head = item % all.count;
    const std::int32_t* rows = all.query_offsets + all.key_owners[key_row];
    const auto key = all.load(warp, all.keys_values, key_row, head);
    const auto value = all.load(warp, all.keys_values, key_row, all.count + head);

    HeadVector<Warp> key_sum;
    HeadVector<Warp> value_sum;
    for (Index row = rows[0]; row < rows[1]; ++row) {
      const auto query = all.load(warp, all.queries, row, head);
      const auto gradient = all.load(warp, this->context_gradients, row, head);
      const auto found = this->pair(row, head, key_row, query.dot(warp, key),
                                    gradient.dot(warp, value), this->expectations(row, head));
      key_sum.blend(1, found.score_gradient, query);
      value_sum.blend(1, found.probability, gradient);
    }
    all.store(warp, key_sum, this->key_value_gradients, key_row, head);
    all.store(warp, value_sum, this->key_value_gradients, key_row, all.count + head);
  }
};

}  // namespace domsweep::nn::ops::warp
