#pragma once

#include <functional>
#include <string>
#include <vector>

#include "domsweep/nn/small_models.hpp"
#include "nn/ops/cpu/small_kernels.hpp"

/// A small model is a list of stages. Each returns its output with the way back to its input.
namespace domsweep::nn::small {

using ops::Grid;

struct Flow {
  const at::Tensor& weights;
  const Batch& batch;
  at::Tensor input;  ///< Undefined for a first stage, which reads the batch.
};

/// Takes the output's gradient, and returns the input's if anything before needs it.
using Backward = std::function<at::Tensor(const Buffers&, const at::Tensor& gradient)>;

struct Passed {
  at::Tensor output;
  Backward backward;
};

using Stage = std::function<Passed(const Flow&)>;
using Stack = std::vector<Stage>;
using Tape = std::vector<Backward>;

inline std::int64_t count_sequences(const Batch& batch) { return batch.starts.size(0); }

at::Tensor run(const Stack& stack, Flow flow, Tape* tape = nullptr);
void unwind(Tape tape, const Buffers& buffers, at::Tensor gradient);

/// It starts as PyTorch's does.
Stage dense(Layout& layout, const std::string& name, std::int64_t inputs, std::int64_t outputs);

/// In place.
Passed relu(const Flow& flow);

/// One mask for all the rows of a sequence.
Stage dropout(std::uint32_t site, float rate);

// On a row per token. The word vectors must be the first thing in the layout.
Stage word_vectors(Layout& layout, const SmallConfig& config);
Stage mean_word_vector(Layout& layout, const SmallConfig& config);
Passed mean_over_tokens(const Flow& flow);

/// Each token between the one before and the one after, which are zeros past its sequence's ends.
Passed with_neighbours(const Flow& flow);

inline constexpr std::int64_t bilstm_width = 600;
Stage bilstm_on_words(Layout& layout, const SmallConfig& config);

// On a row per pixel, and a column per channel.
Stage convolve_and_pool(Layout& layout, const std::string& name, Grid grid, std::int64_t filters);
Passed flatten(const Flow& flow);

}  // namespace domsweep::nn::small
