#pragma once

#include <span>

#include "domsweep/core/matrix.hpp"
#include "domsweep/nn/classifier.hpp"
#include "domsweep/nn/sentence_encoder.hpp"

/// A row per sequence, computed a pass at a time. Both throw Diverged on values that are not
/// finite.
namespace domsweep::train {

Matrix predict_logits(const nn::Classifier& model, const at::Tensor& weights,
                      std::span<const Tokens> sequences);

Matrix embed(const nn::SentenceEncoder& model, const at::Tensor& weights,
             std::span<const Tokens> sequences);

}  // namespace domsweep::train
