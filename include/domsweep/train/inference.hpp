#pragma once

#include "domsweep/core/matrix.hpp"
#include "domsweep/nn/linear_head_model.hpp"
#include "domsweep/nn/sentence_encoder.hpp"
#include "domsweep/train/team.hpp"

/// Each member of the team computes a share, a pass at a time, and all get the whole. Each throws
/// Diverged on values that are not finite.
namespace domsweep::train {

/// With a noise seed per sequence, dropout is on.
Matrix predict_logits(const nn::Model& model, const at::Tensor& weights,
                      std::span<const Tokens> sequences, const Compute& compute,
                      std::span<const std::uint64_t> noise_seeds);

/// The logits under each seed's dropout, side by side. All sequences share the same masks.
Matrix sample_logits(const nn::Model& model, const at::Tensor& weights,
                     std::span<const Tokens> sequences, const Compute& compute,
                     std::span<const std::uint64_t> seeds);

Matrix embed(const nn::Model& model, const at::Tensor& weights, std::span<const Tokens> sequences,
             const Compute& compute);

Matrix head_features(const nn::LinearHeadModel& model, const at::Tensor& weights,
                     std::span<const Tokens> sequences, const Compute& compute);

Matrix embed(const nn::SentenceEncoder& model, const at::Tensor& weights,
             std::span<const Tokens> sequences, const Compute& compute);

}  // namespace domsweep::train
