#pragma once

#include <ATen/ops/empty_like.h>

#include "nn/ops/warp/attend.hpp"
#include "nn/ops/warp/attend_backward.hpp"

namespace domsweep::nn::ops::warp {

/// Launches attention's kernels, with these tiles and the narrowest padding that holds a head.
template <class Thread, class Tiles, class T>
struct TiledAttention {
  static Attended forward(const Attention& attention) {
    const at::Tensor& queries = attention.inputs.queries;
    Attended result{.context = queries.new_empty(queries.sizes()),
                    .log_sums = queries.new_empty({attention.heads, queries.size(0)}, at::kFloat)};
    launch<Attend>(attention, [&]<class Kernel>() { return Kernel{{}, {attention, result}}; });
    return result;
  }

  static Projections backward(const Attention& attention, const Attended& forward,
                              const at::Tensor& gradient) {
    const Projections& inputs = attention.inputs;
    Projections result = inputs.joined.defined() ? Projections::split(at::empty_like(inputs.joined))
                                                 : Projections{at::empty_like(inputs.queries),
                                                               at::empty_like(inputs.keys_values)};
    launch<AttendBackward>(
        attention, [&]<class Kernel>() { return Kernel(attention, forward, gradient, result); });
    return result;
  }

 private:
  template <template <class, class, class, int> class Kernel, int padded = 32, class Make>
  static void launch(const Attention& attention, const Make& make) {
    if (attention.head_width() <= padded) {
      const auto kernel = make.template operator()<Kernel<Thread, Tiles, T, padded>>();
      Thread::launch(kernel.blocks(attention), kernel);
    } else if constexpr (padded < widest_head_on_gpu) {
      launch<Kernel, 2 * padded>(attention, make);
    } else {
      TORCH_CHECK(false, "this attention head is too wide for a GPU");
    }
  }
};

}  // namespace domsweep::nn::ops::warp
