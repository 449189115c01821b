#pragma once

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/empty_like.h>

#include "nn/ops/warp/attend.hpp"
#include "nn/ops/warp/attend_backward.hpp"

namespace domsweep::nn::ops::warp {

/// The kernels move 8 values at a time. The rare heads of other widths go through padded copies.
class HeadPadding {
 public:
  explicit HeadPadding(const Attention& attention)
      : width_(attention.head_width()), padding_(-width_ & 7) {}

  at::Tensor add(const at::Tensor& rows) const {
    if (padding_ == 0) return rows;
    return at::constant_pad_nd(rows.unflatten(1, {-1, width_}), {0, padding_}).flatten(1);
  }
  at::Tensor remove(const at::Tensor& rows) const {
    if (padding_ == 0) return rows;
    return rows.unflatten(1, {-1, width_ + padding_}).slice(2, 0, width_).flatten(1).contiguous();
  }

  Attention add(Attention attention) const {
    attention.inputs = attention.inputs.map([&](const at::Tensor& rows) { return add(rows); });
    return attention;
  }

 private:
  std::int64_t width_;
  std::int64_t padding_;
};

/// Launches attention's kernels with these tiles.
template <class Thread, template <class, class, int> class Tiles, class T>
struct TiledAttention {
  static Attended forward(const Attention& given) {
    const HeadPadding padding(given);
    const Attention attention = padding.add(given);
    const at::Tensor& queries = attention.inputs.queries;
    const Attended result{
        .context = queries.new_empty(queries.sizes()),
        .log_sums = queries.new_empty({attention.heads, queries.size(0)}, at::kFloat)};
    const Heads<T> heads(attention, result, given.head_width());
    launch(attention, [&]<int width>() { return Attend<Thread, Tiles, T, width>{{}, heads}; });
    return {padding.remove(result.context), result.log_sums};
  }

  static Projections backward(const Attention& given, const Attended& forward,
                              const at::Tensor& gradient) {
    const HeadPadding padding(given);
    const Attention attention = padding.add(given);
    const Attended attended{padding.add(forward.context), forward.log_sums};
    const at::Tensor slopes = padding.add(gradient);
    const Projections result =
        attention.inputs.map([](const at::Tensor& rows) { return at::empty_like(rows); });
    const Heads<T> heads(attention, attended, given.head_width());
    launch(attention, [&]<int width>() {
      return AttendBackward<Thread, Tiles, T, width>(heads, attention.key_spans, slopes, result);
    });
    return result.map([&](const at::Tensor& rows) { return padding.remove(rows); });
  }

 private:
  /// With the narrowest kernel that holds a head.
  template <int width = 32, class Make>
  static void launch(const Attention& attention, const Make& make) {
    if (attention.head_width() <= width) {
      const auto kernel = make.template operator()<width>();
      Thread::launch(kernel.blocks(attention), kernel);
    } else if constexpr (width < widest_head_on_gpu) {
      launch<2 * width>(attention, make);
    } else {
      TORCH_CHECK(false, "this attention head is too wide for a GPU");
    }
  }
};

}  // namespace domsweep::nn::ops::warp
