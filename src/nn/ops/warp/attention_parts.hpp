#pragma once

#include "nn/ops/warp/tiles.hpp"

// What attention's two kernels share. A block owns some rows of one head of one sequence, 16 to a
// warp, and passes the sequence's other side through shared memory a chunk at a time. So memory
// stays linear in the length, and no two blocks add to one place.
namespace domsweep::nn::ops::warp {

/// Some rows of one head.
template <class T>
struct HeadRows {
  T* data;
  Index stride;
  int count;  ///< To the sequence's end.
  int width;
  bool packed;  ///< Whether 16 bytes can be moved at a time.

  static constexpr int n = 16 / sizeof(T);

  DOMSWEEP_ON_DEVICE HeadRows from(int row) const {
    return {data + (row * stride), stride, count - row, width, packed};
  }

  /// Zeros outside.
  DOMSWEEP_ON_DEVICE Pack<T, n> load(int row, int column) const {
    Pack<T, n> pack{};
    const T* at = data + (row * stride) + column;
    if (packed) {
      if (row < count && column < width) pack = *reinterpret_cast<const Pack<T, n>*>(at);
      return pack;
    }
    DOMSWEEP_UNROLL
    for (int i = 0; i < n; ++i) {
      if (row < count && column + i < width) pack.values[i] = at[i];
    }
    return pack;
  }

  DOMSWEEP_ON_DEVICE void store(int row, int column, const Pack<T, n>& pack) const {
    T* at = data + (row * stride) + column;
    if (packed) {
      if (row < count && column < width) *reinterpret_cast<Pack<T, n>*>(at) = pack;
      return;
    }
    DOMSWEEP_UNROLL
    for (int i = 0; i < n; ++i) {
      if (row < count && column + i < width) at[i] = pack.values[i];
    }
  }
};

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
  Heads(const Attention& attention, const Attended& result)
      : queries(attention.inputs.queries),
        keys_values(attention.inputs.keys_values),
        context(result.context),
        log_sums(result.log_sums),
        query_offsets(attention.query_spans.offsets.const_data_ptr<std::int32_t>()),
        key_offsets(attention.key_spans.offsets.const_data_ptr<std::int32_t>()),
        count(static_cast<int>(attention.heads)),
        in_batch(count * static_cast<int>(attention.key_spans.offsets.size(0) - 1)),
        width(queries.width / count),
        score_scale(1 / std::sqrt(static_cast<float>(width))),
        mask(attention.dropout) {}

  DOMSWEEP_ON_DEVICE Head operator[](int item) const {
    const int sequence = item / count;
    const int first_query = query_offsets[sequence];
    const int first_key = key_offsets[sequence];
    return {item % count, first_query, query_offsets[sequence + 1] - first_query, first_key,
            key_offsets[sequence + 1] - first_key};
  }

  // Of these matrices, or of others shaped like them.
  DOMSWEEP_ON_DEVICE HeadRows<T> by_query(const Rows<T>& rows, const Head& head) const {
    return part(rows, head.first_query, head.queries, head.index);
  }
  DOMSWEEP_ON_DEVICE HeadRows<T> keys_in(const Rows<T>& rows, const Head& head) const {
    return part(rows, head.first_key, head.keys, head.index);
  }
  DOMSWEEP_ON_DEVICE HeadRows<T> values_in(const Rows<T>& rows, const Head& head) const {
    return part(rows, head.first_key, head.keys, count + head.index);
  }

  DOMSWEEP_ON_DEVICE float& log_sum(const Head& head, int query) const {
    return log_sums.data[(head.index * log_sums.stride) + head.first_query + query];
  }

  /// With a key's position, it gives that probability's dropout.
  DOMSWEEP_ON_DEVICE std::uint32_t mask_key(const Head& head, int query) const {
    return mask.key_of(head.first_query + query) + (head.index * MaskKeys::columns_per_head);
  }

  DOMSWEEP_ON_DEVICE HeadRows<T> part(const Rows<T>& rows, int first, int length, int head) const {
    return {rows.data + (first * rows.stride) + (head * width), rows.stride, length, width,
            width % HeadRows<T>::n == 0};
  }

  Rows<T> queries;
  Rows<T> keys_values;
  Rows<T> context;
  Rows<float> log_sums;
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

/// A matrix in shared memory. Its rows are padded, so that they start in different banks.
template <class T, int rows, int columns>
struct alignas(32) Staged {
  static constexpr int n = HeadRows<T>::n;
  static constexpr int stride = columns + n;
  static constexpr int packs_per_row = columns / n;

  DOMSWEEP_ON_DEVICE T* row(int index) { return values + (index * stride); }

  /// Fills two such matrices. Every load is issued before the first is waited for.
  template <int threads>
  DOMSWEEP_ON_DEVICE static void fill(int thread, Staged& first, const HeadRows<T>& first_rows,
                                      Staged& second, const HeadRows<T>& second_rows) {
    constexpr int turns = rows * packs_per_row / threads;
    Pack<T, n> packs[2][turns];
    each_pack<turns, threads>(thread, [&](int turn, int index, int column) {
      packs[0][turn] = first_rows.load(index, column);
      packs[1][turn] = second_rows.load(index, column);
    });
    each_pack<turns, threads>(thread, [&](int turn, int index, int column) {
      first.pack_at(index, column) = packs[0][turn];
      second.pack_at(index, column) = packs[1][turn];
    });
  }

  template <int threads>
  DOMSWEEP_ON_DEVICE void fill(int thread, const HeadRows<T>& source) {
    each_pack<rows * packs_per_row / threads, threads>(thread, [&](int, int index, int column) {
      pack_at(index, column) = source.load(index, column);
    });
  }

  /// Sets a warp's 16 rows from `first` on to `value(i)`, for each value of a tile.
  template <class Thread, class Tiles, class Value>
  DOMSWEEP_ON_DEVICE void set(const Thread& thread, const Tiles& tiles, int first,
                              const Value& value) {
    thread.sync_warp();
    DOMSWEEP_UNROLL
    for (int i = 0; i < Tiles::template Tile<columns>::size; ++i)
      row(first + tiles.row(i))[tiles.column(i)] = static_cast<T>(value(i));
    thread.sync_warp();
  }

  /// Writes those rows out, in packs that a tile's scattered values would not make.
  template <class Thread>
  DOMSWEEP_ON_DEVICE void write(const Thread& thread, int first, const HeadRows<T>& target) {
    each_pack<tile_side * packs_per_row / Thread::lanes, Thread::lanes>(
        thread.lane, [&](int, int index, int column) {
          target.store(first + index, column, pack_at(first + index, column));
        });
  }

  DOMSWEEP_ON_DEVICE Pack<T, n>& pack_at(int index, int column) {
    return *reinterpret_cast<Pack<T, n>*>(row(index) + column);
  }

  template <int turns, int threads, class Visit>
  DOMSWEEP_ON_DEVICE static void each_pack(int thread, const Visit& visit) {
    DOMSWEEP_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      const int pack = (turn * threads) + thread;
      visit(turn, pack / packs_per_row, pack % packs_per_row * n);
    }
  }

  T values[rows * stride];
};

}  // namespace domsweep::nn::ops::warp
