#pragma once

#include "domsweep/nn/encoder_model.hpp"

namespace domsweep::nn {

/// A transformer whose head is one dense layer, which a linear probe can therefore replace.
class LinearHeadModel : public EncoderModel {
 public:
  struct Head {
    std::string name;
    std::int64_t columns;
    Layout::Source source;
    float dropout;
  };

  const Linear& head() const { return head_; }
  std::int64_t columns() const final { return columns_; }

  /// What the head reads: a vector for each row of the logits.
  virtual at::Tensor features(const Mixed& weights, const Batch& batch) const = 0;

  at::Tensor logits(const Mixed& weights, const Batch& batch) const final {
    return head_.forward(weights.fp32, features(weights, batch));
  }

 protected:
  LinearHeadModel(const EncoderConfig& config, const Head& head)
      : EncoderModel(config),
        columns_(head.columns),
        head_(add_dense(head.name, head.columns, head.source)) {}

 private:
  std::int64_t columns_;
  Linear head_;
};

}  // namespace domsweep::nn
