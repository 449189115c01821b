#pragma once

#include <optional>
#include <vector>

#include "domsweep/nn/encoder_layer.hpp"

namespace domsweep::nn {

/// A transformer encoder on packed tokens. It must be the first thing in its layout, so that the
/// word vectors are the first rows of the buffer.
class Encoder {
 public:
  struct Tape {
    ops::Normalized embedded;
    RelativePositions::Tables positions;
    std::vector<EncoderLayer::Tape> layers;
  };

  Encoder(Layout& layout, const EncoderConfig& config);

  const EncoderConfig& config() const { return config_; }

  /// The last layer's vectors, in fp32. Without a tape, each layer's memory is freed as the next
  /// one runs.
  at::Tensor forward(const Mixed& weights, const Batch& batch, Outputs outputs,
                     Tape* tape = nullptr) const;

  void backward(const Buffers& buffers, const Batch& batch, Tape tape, at::Tensor gradient,
                const OnFinal& on_final) const;

 private:
  ops::Normalized embed(const Mixed& weights, const Batch& batch) const;
  ops::Dropout embedding_dropout(const Batch& batch) const;
  at::Tensor types_of(const Batch& batch) const {
    return batch.token_types.clamp_max(config_.token_types - 1);
  }
  at::Tensor positions_in(const at::Tensor& flat) const {
    return positions_->in(flat).slice(0, config_.first_position);
  }

  EncoderConfig config_;
  Slot words_;
  std::optional<Slot> positions_;
  std::optional<Slot> token_types_;
  AddNorm norm_;
  RelativePositions relative_positions_;
  std::vector<EncoderLayer> layers_;
};

}  // namespace domsweep::nn
