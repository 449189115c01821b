#pragma once

#include "domsweep/nn/encoder_model.hpp"
#include "domsweep/nn/pooler.hpp"

namespace domsweep::nn {

/// Two dense layers on the first token or the mean, as transformers has them for each architecture.
class Classifier final : public EncoderModel {
 public:
  Classifier(const EncoderConfig& config, std::int64_t classes, Loss loss = Loss::softmax);

  std::int64_t columns() const override { return classes_; }
  std::int64_t rows(const BatchShape& shape) const override { return shape.sequences; }
  at::Tensor logits(const Mixed& weights, const Batch& batch) const override;
  void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                     const OnFinal& on_final) const override;

 private:
  struct HeadTape {
    ops::Dropout input_dropout;
    Pooler::Tape pooled;
    ops::Dropout pooled_dropout;
    at::Tensor kept;
    at::Tensor logits;
  };

  HeadTape run_head(const Mixed& weights, const Batch& batch, const at::Tensor& tokens) const;

  std::int64_t classes_;
  Loss loss_;
  TokenPooling pooling_;
  Pooler pooler_;
  Linear head_;
};

}  // namespace domsweep::nn
