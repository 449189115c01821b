#pragma once

#include "domsweep/core/matrix.hpp"
#include "domsweep/nn/classifier.hpp"
#include "domsweep/nn/sentence_encoder.hpp"
#include "domsweep/train/team.hpp"

/// A row per sequence. Each member of the team computes a share, a pass at a time, and all get the
/// whole. Both throw Diverged on values that are not finite.
namespace domsweep::train {

Matrix predict_logits(const nn::Classifier& model, const at::Tensor& weights,
                      std::span<const Tokens> sequences, const Compute& compute);

Matrix embed(const nn::SentenceEncoder& model, const at::Tensor& weights,
             std::span<const Tokens> sequences, const Compute& compute);

}  // namespace domsweep::train
