#include "nn/small/stages.hpp"

#include <ATen/ops/threshold_backward.h>

#include <cmath>

#include "domsweep/nn/modules.hpp"

namespace domsweep::nn::small {

at::Tensor run(const Stack& stack, Flow flow, Tape* tape) {
  for (const Stage& stage : stack) {
    Passed passed = stage(flow);
    flow.input = std::move(passed.output);
    if (tape != nullptr) tape->push_back(std::move(passed.backward));
  }
  return flow.input;
}

void unwind(Tape tape, const Buffers& buffers, at::Tensor gradient) {
  for (; gradient.defined(); tape.pop_back()) gradient = tape.back()(buffers, gradient);
}

Stage dense(Layout& layout, const std::string& name, std::int64_t inputs, std::int64_t outputs) {
  const auto linear =
      std::make_shared<const Linear>(layout, name, inputs, outputs, 1 / std::sqrt(inputs));
  return [linear](const Flow& flow) -> Passed {
    return {linear->forward(flow.weights, flow.input),
            [linear, input = flow.input](const Buffers& buffers, const at::Tensor& gradient) {
              return linear->backward(buffers, input, gradient);
            }};
  };
}

Passed relu(const Flow& flow) {
  return {flow.input.relu_(), [output = flow.input](const Buffers&, const at::Tensor& gradient) {
            return at::threshold_backward(gradient, output, 0);
          }};
}

Stage dropout(std::uint32_t site, float rate) {
  return [site, rate](const Flow& flow) -> Passed {
    const ops::Dropout noise = flow.batch.first_tokens.dropout(site, rate);
    at::Tensor mask;
    if (noise.rate > 0) {
      mask = flow.input.new_ones({count_sequences(flow.batch), flow.input.size(1)});
      ops::on(mask).apply_dropout(mask, noise);
    }
    const auto masked = [mask](const at::Tensor& values) {
      if (!mask.defined()) return values;
      return values.view({mask.size(0), -1, mask.size(1)}).mul(mask.unsqueeze(1)).view_as(values);
    };
    return {masked(flow.input),
            [masked](const Buffers&, const at::Tensor& gradient) { return masked(gradient); }};
  };
}

}  // namespace domsweep::nn::small
