#pragma once

#include <cstdint>

#include "domsweep/nn/batch.hpp"
#include "domsweep/nn/encoder_config.hpp"
#include "domsweep/nn/modules.hpp"
#include "domsweep/nn/relative_positions.hpp"

namespace domsweep::nn {

/// Which tokens' vectors are wanted. The others are not computed.
enum class Outputs : unsigned char { all_tokens, first_tokens };

/// What passes from one half of a layer to the next.
struct Hidden {
  at::Tensor residual;  ///< In fp32.
  at::Tensor input;     ///< Of the next matrix product, in the working precision.
};

/// One transformer layer: attention and a feed-forward network, each followed by a LayerNorm.
///
/// A pre-norm layer is the same, but that the residual stream bypasses them. Its last LayerNorm is
/// then the one that transformers counts as the next layer's first.
class EncoderLayer {
 public:
  /// What the backward pass needs from the forward pass.
  struct Tape {
    Outputs outputs = Outputs::all_tokens;
    at::Tensor input;  ///< Like the next, in the working precision.
    at::Tensor query_input;
    at::Tensor rotations;
    ops::Attention attention;
    ops::Attended heads;
    ops::Dropout attended_dropout;
    ops::Normalized attended;
    at::Tensor expanded;
    ops::Dropout result_dropout;
    ops::Normalized result;  ///< Without its output and sum, once they have been passed on.
  };

  EncoderLayer(Layout& layout, const EncoderConfig& config, std::int64_t index);

  /// Where its parameters start in the layout.
  std::int64_t offset() const { return projections_.query.offset(); }

  /// The layer's output is the tape's `result`.
  Tape forward(const Mixed& weights, const Batch& batch, const Hidden& input,
               const PositionTables& positions, Outputs outputs) const;

  /// Uses up the tape, and returns the input's gradients.
  ops::NormalizedGradients backward(const Buffers& buffers, const Batch& batch, const Tape& tape,
                                    const ops::NormalizedGradients& gradients) const;

  /// Takes from it what the backward pass has no use for.
  static Hidden pass_on(ops::Normalized& normalized);

 private:
  struct Projectors {
    Linear query;
    Linear key_value;
    Linear joined;
  };

  Projectors add_projections(Layout& layout) const;
  ops::Projections project(const Mixed& weights, const Tape& tape) const;
  ops::NormalizedGradients project_backward(const Buffers& buffers, const Batch& batch,
                                            const Tape& tape, const ops::Projections& gradients,
                                            const at::Tensor& residual_gradient) const;
  ops::NormalizedGradients feed_backward(const Buffers& buffers, const Tape& tape,
                                         const ops::AddNormGradients& gradients) const;

  EncoderConfig config_;
  std::string name_;
  bool has_bypassed_input_;
  std::uint32_t first_dropout_site_;
  Projectors projections_;
  Linear mix_heads_;
  AddNorm attention_norm_;
  Linear expand_;
  Linear contract_;
  AddNorm output_norm_;
};

/// Each place that has dropout draws its own mask.
namespace dropout_site {
inline constexpr std::uint32_t embeddings = 0;
inline constexpr std::uint32_t head = 1;
inline constexpr std::uint32_t head_input = 2;
inline constexpr std::uint32_t first_layer = 3;
inline constexpr std::uint32_t per_layer = 3;
}  // namespace dropout_site

}  // namespace domsweep::nn
