#pragma once

#include <functional>
#include <vector>

#include "domsweep/nn/batch.hpp"
#include "domsweep/nn/modules.hpp"

namespace domsweep::nn::small {

/// A batch's tokens in order of time. The longest sequences come first in each step, so those that
/// go on are the first rows of the step before.
class Timeline {
 public:
  Timeline(const Batch& batch, bool reversed);

  std::size_t steps() const { return starts_.size() - 1; }

  at::Tensor by_time(const at::Tensor& by_token) const { return by_token.index_select(0, tokens_); }
  at::Tensor by_token(const at::Tensor& by_time) const { return by_time.index_select(0, places_); }

  at::Tensor at(std::size_t step, const at::Tensor& by_time) const {
    return by_time.narrow(0, starts_[step], size(step));
  }

  /// The same sequences' rows, one step earlier.
  at::Tensor before(std::size_t step, const at::Tensor& by_time) const {
    return by_time.narrow(0, starts_[step - 1], size(step));
  }

 private:
  std::int64_t size(std::size_t step) const { return starts_[step + 1] - starts_[step]; }

  std::vector<std::int64_t> starts_;
  at::Tensor tokens_;
  at::Tensor places_;
};

/// As PyTorch's, with its two biases and its order of gates.
class Lstm {
 public:
  struct Inputs {
    at::Tensor values;
    at::Tensor rows;  ///< Each token's, among those. Tokens that share one share its product too.
  };

  struct Run {
    Timeline timeline;
    Inputs inputs;

    // By time.
    at::Tensor gates;  ///< After the backward pass, their gradient.
    at::Tensor cells;
    at::Tensor hidden;
    at::Tensor hidden_before;

    at::Tensor output() const { return timeline.by_token(hidden); }
  };

  /// May add to a step's gates, given the steps before it.
  using Feed = std::function<void(std::size_t step, const Run&)>;

  Lstm(Layout& layout, const std::string& name, std::int64_t inputs, std::int64_t width);

  Run forward(const at::Tensor& weights, const Timeline& timeline, const Inputs& inputs,
              const Feed& feed = {}) const;

  /// From the gradient of the output to that of the inputs' values.
  at::Tensor backward(const Buffers& buffers, const Run& run, const at::Tensor& gradient) const;

 private:
  std::int64_t width_;
  Linear input_;
  Linear recurrent_;
};

}  // namespace domsweep::nn::small
