#pragma once

#include "domsweep/nn/encoder.hpp"
#include "domsweep/nn/model.hpp"

namespace domsweep::nn {

/// A transformer under a head. Unless the head pools, its embedding is the last layer's first
/// token.
class EncoderModel : public Model {
 public:
  const EncoderConfig& config() const { return encoder_.config(); }

  std::int64_t vocabulary() const final { return config().vocabulary; }
  std::int64_t embedding_width() const final { return config().width; }

  at::Tensor embed(const Mixed& weights, const Batch& batch) const override {
    return encoder_.forward(weights, batch, Outputs::first_tokens);
  }

 protected:
  explicit EncoderModel(const EncoderConfig& config)
      : Model(config.width), encoder_(layout_, config) {}

  /// A layer on the encoder's vectors.
  Linear add_dense(const std::string& name, std::int64_t outputs, Layout::Source source) {
    layout_.take_from(source);
    return {layout_, {name}, config().width, outputs};
  }

  /// The same mask serves the values and, later, their gradient.
  static at::Tensor dropped(const at::Tensor& values, const ops::Dropout& dropout) {
    at::Tensor copy = dropout.rate > 0 ? values.clone() : values;
    ops::on(copy).apply_dropout(copy, dropout);
    return copy;
  }

  Encoder encoder_;
};

}  // namespace domsweep::nn
