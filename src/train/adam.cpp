#include "domsweep/train/adam.hpp"

#include <ATen/ops/from_blob.h>
#include <ATen/ops/zeros.h>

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

Adam::Adam(TrainingState& state, const nn::Layout& layout, std::int64_t vocabulary,
           const nn::Device& device)
    : steps_(state.steps),
      word_is_live_(vocabulary),
      live_rows_((layout.size() / layout.row_width()) - vocabulary) {
  for (at::Tensor* flat : {&state.weights, &state.first_moments, &state.second_moments}) {
    *flat = flat->defined() ? flat->to(device.place) : at::zeros({layout.size()}, device.fp32());
  }
  buffers_ = {.weights = state.weights.to(device.precision),
              .gradients = at::zeros({layout.size() + 1}, device.fp32())};
  const auto as_rows = [&](const at::Tensor& flat) {
    return flat.narrow(0, 0, layout.size()).view({-1, layout.row_width()});
  };
  rows_ = {.weights = as_rows(state.weights),
           .working_weights = as_rows(buffers_.weights),
           .gradients = as_rows(buffers_.gradients),
           .first_moments = as_rows(state.first_moments),
           .second_moments = as_rows(state.second_moments)};
  std::iota(live_rows_.rbegin(), live_rows_.rend(), vocabulary);
}

void Adam::note_words(Tokens tokens) {
  for (const TokenId token : tokens) {
    if (word_is_live_[token]) continue;
    word_is_live_[token] = true;
    live_rows_.insert(std::ranges::lower_bound(live_rows_, token, std::greater()), token);
  }
}

at::Tensor Adam::step(double learning_rate) {
  const nn::ops::Kernels& kernels = nn::ops::on(rows_.weights);
  const auto step = static_cast<double>(steps_ + 1);
  rows_.live_rows = at::from_blob(live_rows_.data(), {std::ssize(live_rows_)}, at::kLong);
  at::Tensor norm = kernels.gradient_norm(rows_);
  kernels.adam_update(
      rows_, norm.add(1e-6).reciprocal_().mul_(max_gradient_norm).clamp_max_(1),
      {.beta1 = beta1,
       .beta2 = beta2,
       .epsilon = epsilon,
       .step_size = static_cast<float>(learning_rate / (1 - std::pow(beta1, step))),
       .second_correction = static_cast<float>(1 / std::sqrt(1 - std::pow(beta2, step)))});
  ++steps_;
  return norm;
}

}  // namespace domsweep::train
