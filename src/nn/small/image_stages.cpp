#include "nn/small/stages.hpp"

namespace domsweep::nn::small {

Passed brightness(const Flow& flow) {
  return {flow.batch.tokens.to(at::kFloat).div_(255).unsqueeze(1)};
}

Stage patches(Grid grid) {
  return [grid](const Flow& flow) -> Passed {
    const std::int64_t images = count_sequences(flow.batch);
    const at::Tensor cut =
        flow.input.new_empty({images * grid.convolved(1).size(), grid.patch_size()});
    ops::cut_patches(flow.input, cut, grid, ops::Way::forward);
    return {cut, [grid, input = flow.input](const Buffers&, const at::Tensor& gradient) {
              at::Tensor sums = input.new_zeros(input.sizes());
              ops::cut_patches(sums, gradient, grid, ops::Way::backward);
              return sums;
            }};
  };
}

Stage relu_and_pool(Grid grid) {
  return [grid](const Flow& flow) -> Passed {
    const at::Tensor pooled = ops::relu_and_pool(flow.input, grid);
    return {pooled, [grid, input = flow.input, pooled](const Buffers&, const at::Tensor& gradient) {
              return ops::relu_and_pool_backward(input, pooled, gradient, grid);
            }};
  };
}

Passed flatten(const Flow& flow) {
  return {flow.input.view({count_sequences(flow.batch), -1}),
          [channels = flow.input.size(1)](const Buffers&, const at::Tensor& gradient) {
            return gradient.view({-1, channels});
          }};
}

}  // namespace domsweep::nn::small
