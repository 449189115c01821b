#pragma once

#include "domsweep/nn/encoder.hpp"

namespace domsweep::nn {

struct Pooling {
  bool mean = true;  ///< Over all tokens, special ones too. Otherwise the first token alone.
  bool unit_length = false;
};

/// One vector a text, as sentence-transformers computes it.
class SentenceEncoder {
 public:
  SentenceEncoder(const EncoderConfig& config, Pooling pooling)
      : layout_(config.width), encoder_(layout_, config), pooling_(pooling) {}

  const Layout& layout() const { return layout_; }

  /// [sequences, width]
  at::Tensor embed(const Mixed& weights, const Batch& batch) const;

 private:
  Layout layout_;
  Encoder encoder_;
  Pooling pooling_;
};

}  // namespace domsweep::nn
