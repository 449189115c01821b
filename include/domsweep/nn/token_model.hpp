#pragma once

#include "domsweep/nn/linear_head_model.hpp"
#include "domsweep/nn/pooler.hpp"

namespace domsweep::nn {

/// A transformer with a dense layer on every token. Its kinds differ in their loss.
class TokenModel : public LinearHeadModel {
 public:
  std::int64_t rows(const BatchShape& shape) const final { return shape.tokens; }
  at::Tensor features(const Mixed& weights, const Batch& batch) const final;
  void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                     const OnFinal& on_final) const final;

 protected:
  TokenModel(const EncoderConfig& config, const Head& head);

  /// Returns the logits' gradient.
  virtual at::Tensor add_loss(const Buffers& buffers, const Batch& batch, const at::Tensor& logits,
                              const at::Tensor& targets) const = 0;

 private:
  at::Tensor dropped_out(const at::Tensor& values, const Batch& batch) const {
    return dropped(values, batch.all_tokens.dropout(dropout_site::head, dropout_));
  }

  float dropout_;
  std::optional<Pooler> pooler_;
};

}  // namespace domsweep::nn
