#include "nn/small/lstm.hpp"

#include <ATen/ops/empty.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nn/ops/cpu/small_kernels.hpp"

namespace domsweep::nn::small {

Timeline::Timeline(const Batch& batch, bool reversed)
    : starts_{0},
      tokens_(at::empty({batch.tokens.size(0)}, at::kLong)),
      places_(at::empty({batch.tokens.size(0)}, at::kLong)) {
  const auto* offsets = batch.all_tokens.spans.offsets.const_data_ptr<std::int32_t>();
  const auto length = [&](std::size_t sequence) {
    return offsets[sequence + 1] - offsets[sequence];
  };
  std::vector<std::size_t> longest_first(batch.starts.size(0));
  std::iota(longest_first.begin(), longest_first.end(), 0);
  std::ranges::stable_sort(longest_first, std::greater(), length);

  auto* tokens = tokens_.data_ptr<std::int64_t>();
  auto* places = places_.data_ptr<std::int64_t>();
  std::int64_t place = 0;
  for (std::int32_t step = 0; step < length(longest_first.front()); ++step) {
    for (const std::size_t sequence : longest_first) {
      if (length(sequence) <= step) break;
      tokens[place] = reversed ? offsets[sequence + 1] - 1 - step : offsets[sequence] + step;
      places[tokens[place]] = place;
      ++place;
    }
    starts_.push_back(place);
  }
}

Lstm::Lstm(Layout& layout, const std::string& name, std::int64_t inputs, std::int64_t width)
    : width_(width),
      input_(layout, name + ".input", inputs, 4 * width, 1 / std::sqrt(width)),
      recurrent_(layout, name + ".recurrent", width, 4 * width, 1 / std::sqrt(width)) {}

Lstm::Run Lstm::forward(const at::Tensor& weights, const Timeline& timeline, const Inputs& inputs,
                        const Feed& feed) const {
  const std::int64_t tokens = inputs.rows.size(0);
  Run run{.timeline = timeline,
          .inputs = inputs,
          .gates =
              input_.forward(weights, inputs.values).index_select(0, timeline.by_time(inputs.rows)),
          .cells = weights.new_empty({tokens, width_}),
          .hidden = weights.new_empty({tokens, width_}),
          .hidden_before = weights.new_zeros({tokens, width_})};

  for (std::size_t step = 0; step < timeline.steps(); ++step) {
    const at::Tensor gates = timeline.at(step, run.gates);
    const at::Tensor state = timeline.at(step, run.hidden_before);
    if (step > 0) state.copy_(timeline.before(step, run.hidden));
    gates.add_(step > 0 ? recurrent_.forward(weights, state) : recurrent_.bias(weights));
    if (feed) feed(step, run);
    // At the first step, the zeros of the hidden state also serve as the cell state.
    ops::lstm_step(
        {gates, step > 0 ? timeline.before(step, run.cells) : state, timeline.at(step, run.cells)},
        timeline.at(step, run.hidden));
  }
  return run;
}

at::Tensor Lstm::backward(const Buffers& buffers, const Run& run,
                          const at::Tensor& gradient) const {
  const Timeline& timeline = run.timeline;
  const at::Tensor d_hidden = timeline.by_time(gradient);
  const at::Tensor d_cells = d_hidden.new_zeros(timeline.at(0, d_hidden).sizes());

  for (std::size_t step = timeline.steps(); step-- > 0;) {
    const at::Tensor gates = timeline.at(step, run.gates);
    ops::lstm_step_backward(
        {gates, step > 0 ? timeline.before(step, run.cells) : timeline.at(0, run.hidden_before),
         timeline.at(step, run.cells)},
        timeline.at(step, d_hidden), d_cells);
    if (step > 0) recurrent_.input_gradient(buffers, gates, timeline.before(step, d_hidden));
  }
  recurrent_.add_weight_gradient(buffers, run.hidden_before, run.gates);
  recurrent_.add_bias_gradient(buffers, run.gates);
  const auto& [values, rows] = run.inputs;
  return input_.backward(buffers, values,
                         values.new_zeros({values.size(0), 4 * width_})
                             .index_add_(0, timeline.by_time(rows), run.gates));
}

}  // namespace domsweep::nn::small
