#include <cmath>

#include "domsweep/nn/modules.hpp"
#include "nn/small/stages.hpp"

namespace domsweep::nn::small {
namespace {

at::Tensor brightness(const Batch& batch) {
  return batch.tokens.to(at::kFloat).div_(255).unsqueeze(1);
}

}  // namespace

Stage convolve_and_pool(Layout& layout, const std::string& name, Grid grid, std::int64_t filters) {
  const auto linear = std::make_shared<const Linear>(layout, name, grid.patch_size(), filters,
                                                     1 / std::sqrt(grid.patch_size()));
  return [linear, grid](const Flow& flow) -> Passed {
    const bool is_first = !flow.input.defined();
    const ops::Convolution convolution{is_first ? brightness(flow.batch) : flow.input, grid,
                                       linear->weight(flow.weights), linear->bias(flow.weights)};
    const auto [values, winners] = convolution.forward();
    return {values, [linear, is_first, convolution, winners](const Buffers& buffers,
                                                             const at::Tensor& gradient) {
              linear->bias(buffers.gradients).add_(gradient.sum(0));
              convolution.add_filter_gradients(linear->weight(buffers.gradients),
                                               {gradient, winners});
              return is_first ? at::Tensor() : convolution.image_gradient({gradient, winners});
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
