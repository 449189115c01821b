#pragma once

#include <cstdint>

#include "domsweep/nn/batch.hpp"
#include "domsweep/nn/encoder_config.hpp"
#include "domsweep/nn/modules.hpp"

namespace domsweep::nn {

/// Which tokens' vectors are wanted. The others are not computed.
enum class Outputs : unsigned char { all_tokens, first_tokens };

/// One post-norm transformer layer.
class EncoderLayer {
 public:
  /// What the backward pass needs from the forward pass.
  struct Tape {
    Outputs outputs = Outputs::all_tokens;
    at::Tensor input;  ///< Like the next, in the working precision.
    at::Tensor query_input;
    ops::Attention attention;
    ops::Attended heads;
    ops::Dropout attended_dropout;
    ops::Normalized attended;
    at::Tensor expanded;
    ops::Dropout result_dropout;
    ops::Normalized result;  ///< Without its output, once that has been passed on.
  };

  EncoderLayer(Layout& layout, const EncoderConfig& config, std::int64_t index);

  /// Where its parameters start in the layout.
  std::int64_t offset() const { return query_.offset(); }

  /// The layer's output is the tape's `result.output`.
  Tape forward(const Mixed& weights, const Batch& batch, const Mixed& input, Outputs outputs) const;

  /// Uses up the tape, and returns the input's gradient.
  at::Tensor backward(const Buffers& buffers, const Batch& batch, const Tape& tape,
                      at::Tensor gradient) const;

 private:
  ops::Projections project(const at::Tensor& weights, const Tape& tape) const;
  at::Tensor project_backward(const Buffers& buffers, const Batch& batch, const Tape& tape,
                              const ops::Projections& gradients,
                              const at::Tensor& residual_gradient) const;

  EncoderConfig config_;
  std::string name_;
  std::uint32_t first_dropout_site_;
  Linear query_;
  Linear key_value_;
  Linear query_key_value_;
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
