#include "domsweep/train/adam.hpp"

#include <ATen/ops/from_blob.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace domsweep::train {
namespace {

constexpr double beta1 = 0.9;
constexpr double beta2 = 0.999;
constexpr float epsilon = 1e-8F;
constexpr double max_gradient_norm = 1.0;

}  // namespace

Adam::Adam(const at::Tensor& weights, const nn::Layout& layout, std::int64_t vocabulary)
    : buffers_{.weights = weights, .gradients = at::zeros_like(weights)},
      word_is_live_(vocabulary),
      live_rows_((layout.size() / layout.row_width()) - vocabulary) {
  state_.weights = weights.view({-1, layout.row_width()});
  state_.gradients = buffers_.gradients.view_as(state_.weights);
  state_.first_moments = at::zeros_like(state_.weights);
  state_.second_moments = at::zeros_like(state_.weights);
  std::iota(live_rows_.begin(), live_rows_.end(), vocabulary);
}

void Adam::note_words(Tokens tokens) {
  for (const TokenId token : tokens) {
    if (word_is_live_[token]) continue;
    word_is_live_[token] = true;
    live_rows_.push_back(token);
  }
}

double Adam::step(double learning_rate) {
  ++steps_;
  state_.live_rows = at::from_blob(live_rows_.data(), {std::ssize(live_rows_)}, at::kLong);
  const double norm = nn::ops::gradient_norm(state_);
  nn::ops::adam_update(
      state_,
      {.gradient_scale = static_cast<float>(std::min(1.0, max_gradient_norm / (norm + 1e-6))),
       .beta1 = beta1,
       .beta2 = beta2,
       .epsilon = epsilon,
       .step_size = static_cast<float>(learning_rate / (1 - std::pow(beta1, steps_))),
       .second_correction = static_cast<float>(1 / std::sqrt(1 - std::pow(beta2, steps_)))});
  return norm;
}

}  // namespace domsweep::train
