#pragma once

#include <optional>

#include "domsweep/nn/encoder_layer.hpp"

namespace domsweep::nn {

/// One vector a sequence: a weighted sum of its tokens' mean and its first token.
struct TokenPooling {
  bool has_mean = false;
  double first_share = 1;

  Outputs outputs() const { return has_mean ? Outputs::all_tokens : Outputs::first_tokens; }
  at::Tensor forward(const at::Tensor& tokens, const Batch& batch) const;
  at::Tensor backward(const at::Tensor& gradient, const Batch& batch) const;
};

/// LayerNorm with no scale or shift.
struct Standardized {
  Standardized(at::Tensor rows, double epsilon);
  at::Tensor backward(const at::Tensor& gradient) const;

  at::Tensor input;
  at::Tensor output;
  at::Tensor mean;
  at::Tensor inverse_deviation;
};

/// The dense layer that transformers puts between the encoder and a head, in fp32.
class Pooler {
 public:
  struct Tape {
    at::Tensor input;
    at::Tensor before_gelu;
    std::optional<Standardized> standardized;
    at::Tensor output;
  };

  Pooler(Layout& layout, const EncoderConfig& config);

  Tape forward(const at::Tensor& weights, at::Tensor input) const;
  at::Tensor backward(const Buffers& buffers, const Tape& tape, at::Tensor gradient) const;

 private:
  Activation activation_;
  double epsilon_;
  Linear dense_;
  std::optional<Slot> norm_scale_;
};

}  // namespace domsweep::nn
