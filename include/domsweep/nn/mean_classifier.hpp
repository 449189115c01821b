#pragma once

#include <map>

#include "domsweep/nn/linear_head_model.hpp"
#include "domsweep/nn/pooler.hpp"

namespace domsweep::nn {

/// A dense layer on the standardized mean of a text's tokens, which is what sentence encoders are
/// trained to make useful.
///
/// It is the same function as a `Classifier`, so transformers can load it. ModernBERT's can take
/// the mean. The others get one more layer, whose attention is even. MPNet's position bias would
/// reach that layer too, so there the first token stands in for the mean.
class MeanClassifier final : public LinearHeadModel {
 public:
  MeanClassifier(const EncoderConfig& config, std::int64_t classes, Loss loss = Loss::softmax);

  std::int64_t rows(const BatchShape& shape) const override { return shape.sequences; }
  at::Tensor features(const Mixed& weights, const Batch& batch) const override;
  at::Tensor embed(const Mixed& weights, const Batch& batch) const override {
    return features(weights, batch);
  }
  void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                     const OnFinal& on_final) const override;

  /// That classifier's config, and its tensors by our names for them.
  EncoderConfig classifier_config() const;
  std::map<std::string, at::Tensor> as_classifier(const at::Tensor& weights) const;

 private:
  Loss loss_;
  TokenPooling pooling_;
};

}  // namespace domsweep::nn
