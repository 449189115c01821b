#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "domsweep/core/random.hpp"
#include "domsweep/nn/checkpoint.hpp"
#include "domsweep/nn/classifier.hpp"
#include "domsweep/nn/span_finder.hpp"
#include "domsweep/train/fine_tune.hpp"
#include "domsweep/train/inference.hpp"

namespace domsweep::train {

/// Widths that fill no vector register evenly, so that every kernel meets a ragged edge.
inline constexpr nn::EncoderConfig small_config{
    .vocabulary = 50, .positions = 300, .layers = 2, .width = 42, .heads = 2, .inner_width = 270};

/// In every architecture. Rotary positions need heads of an even width.
inline std::vector<nn::EncoderConfig> small_configs() {
  std::vector<nn::EncoderConfig> configs;
  for (const nn::Traits& traits : nn::architectures()) {
    nn::EncoderConfig& config = configs.emplace_back(small_config);
    config.architecture = traits.architecture;
    config.first_position = config.token_types =
        std::max(0, 2 - static_cast<int>(traits.architecture));
    config.heads = traits.positions == nn::Positions::rotary ? 3 : 2;
    config.rotary.window = 5;
  }
  return configs;
}

inline Compute on_cpu() { return {nn::open_cpu(1)}; }

/// Random texts of three classes, each of which its second token gives away.
struct SmallTask {
  SmallTask(std::size_t count, std::size_t longest, std::uint64_t seed = 0) : texts(count) {
    Random random("small task", seed);
    for (std::vector<TokenId>& text : texts) {
      text.resize(2 + random.below(longest - 1));
      for (TokenId& token : text) token = static_cast<TokenId>(4 + random.below(40));

      text[0] = 3;
      text[1] = static_cast<TokenId>(random.below(3));
      examples.targets.emplace_back(3)[text[1]] = 1;
      examples.sequences.emplace_back(text, text.size() / 2);
      all.push_back(all.size());
    }
  }

  /// The answer starts at the second token and ends at the last.
  SmallTask& with_spans(const nn::EncoderConfig& config = small_config) {
    model = std::make_shared<nn::SpanFinder>(config);
    for (const std::size_t i : all) {
      examples.targets[i].assign(2 * texts[i].size(), 0);
      examples.targets[i][2] = examples.targets[i].back() = 0.5;
    }
    return *this;
  }

  Matrix logits(const at::Tensor& weights, Slice slice, const Compute& compute) const {
    return predict_logits(*model, weights, slice.of(std::span(examples.sequences)), compute, {});
  }

  /// Larger than BERT's start, at which attention is flat and would hide its own mistakes.
  at::Tensor lively_weights() const {
    return nn::initial_weights(model->layout(), nullptr, 0).mul(8).clamp_max(1);
  }

  /// With dropout on. The loss comes last.
  at::Tensor gradients(const Compute& compute, const at::Tensor& weights = {}) const {
    TrainingState state{weights.defined() ? weights : lively_weights()};
    return Trainer(*model, state, examples, 7, compute).gradients(all);
  }

  /// How far a short fine-tune moves the weights.
  at::Tensor movement(const Compute& compute, std::uint64_t seed = 0) const {
    TrainingState state{lively_weights()};
    fine_tune(*model, state, examples, {1e-4, 2, 4}, seed, compute);
    return state.weights.sub(lively_weights());
  }

  std::shared_ptr<nn::Model> model = std::make_shared<nn::Classifier>(small_config, 3);
  std::vector<std::vector<TokenId>> texts;
  Examples examples;
  std::vector<std::size_t> all;
};

inline double relative_error(const at::Tensor& found, const at::Tensor& expected) {
  return found.sub(expected).norm().div(expected.norm()).item<double>();
}

}  // namespace domsweep::train
