#pragma once

#include <map>

#include "domsweep/nn/linear_head_model.hpp"

namespace domsweep::nn {

/// A dense layer on the standardized mean of a text's tokens, which is what sentence encoders are
/// trained to make useful.
///
/// transformers' classifiers read the first token alone. This one is the same function as one of
/// them with one more layer, whose attention is even and so takes the mean.
class MeanClassifier final : public LinearHeadModel {
 public:
  MeanClassifier(const EncoderConfig& config, std::int64_t classes)
      : LinearHeadModel(config, {"mean_classifier", classes, Layout::Source::fresh, 0}) {}

  std::int64_t rows(const BatchShape& shape) const override { return shape.sequences; }
  at::Tensor features(const Mixed& weights, const Batch& batch) const override;
  at::Tensor embed(const Mixed& weights, const Batch& batch) const override {
    return features(weights, batch);
  }
  void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                     const OnFinal& on_final) const override;

  /// The tensors of that classifier, by our names for them.
  std::map<std::string, at::Tensor> as_first_token_classifier(const at::Tensor& weights) const;
};

}  // namespace domsweep::nn
