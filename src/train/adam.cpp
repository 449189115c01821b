#include "domsweep/train/adam.hpp"

#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace domsweep::train {
namespace {

constexpr double beta1 = 0.9;
constexpr double beta2 = 0.999;
constexpr float epsilon = 1e-8F;

}  // namespace

Adam::Adam(TrainingState& state, const nn::Layout& layout, std::int64_t vocabulary,
           const nn::Device& device, double max_gradient_norm)
    : steps_(state.steps), max_gradient_norm_(max_gradient_norm), steps_taken_(vocabulary) {
  for (at::Tensor* flat : {&state.weights, &state.first_moments, &state.second_moments}) {
    *flat =
        flat->defined() ? flat->to(device.place) : nn::zeroed_buffer(layout.size(), device.place);
  }
  buffers_ = {.weights = state.weights.to(device.precision),
              .gradients = nn::zeroed_buffer(layout.size() + 1, device.place)};
  const auto as_rows = [&](const at::Tensor& flat) {
    return flat.narrow(0, 0, layout.size()).view({-1, layout.row_width()});
  };
  rows_ = {.weights = as_rows(state.weights),
           .working_weights = as_rows(buffers_.weights),
           .gradients = as_rows(buffers_.gradients),
           .first_moments = as_rows(state.first_moments),
           .second_moments = as_rows(state.second_moments)};
}

void Adam::catch_up(std::span<const std::int64_t> words) {
  std::vector<nn::ops::Lag> lags;
  for (const std::int64_t word : words) {
    const std::size_t missed = history_.size() - steps_taken_[word].value_or(history_.size());
    if (missed > 0) lags.push_back({word, missed});
    steps_taken_[word] = history_.size();
  }
  nn::ops::on(rows_.weights).adam_catch_up(rows_, lags, history_);
}

void Adam::prepare(std::span<const Tokens> sequences) {
  if (steps_taken_.empty()) return;
  words_.clear();
  for (const Tokens sequence : sequences)
    words_.insert(words_.end(), sequence.begin(), sequence.end());
  std::ranges::sort(words_);
  words_.erase(std::ranges::unique(words_).begin(), words_.end());
  catch_up(words_);
}

void Adam::settle() {
  std::vector<std::int64_t> words;
  for (std::int64_t word = 0; word < std::ssize(steps_taken_); ++word) {
    if (steps_taken_[word]) words.push_back(word);
  }
  catch_up(words);
}

at::Tensor Adam::step(double learning_rate) {
  const nn::ops::Kernels& kernels = nn::ops::on(rows_.weights);
  const auto step = static_cast<double>(steps_ + 1);
  std::vector<std::int64_t> live_rows = words_;
  live_rows.resize(words_.size() + rows_.weights.size(0) - steps_taken_.size());
  std::iota(live_rows.begin() + std::ssize(words_), live_rows.end(), steps_taken_.size());
  rows_.live_rows = at::from_blob(live_rows.data(), {std::ssize(live_rows)}, at::kLong);
  history_.push_back(
      {.beta1 = beta1,
       .beta2 = beta2,
       .epsilon = epsilon,
       .step_size = static_cast<float>(learning_rate / (1 - std::pow(beta1, step))),
       .second_correction = static_cast<float>(1 / std::sqrt(1 - std::pow(beta2, step)))});

  at::Tensor norm = kernels.gradient_norm(rows_);
  kernels.adam_update(rows_, norm.add(1e-6).reciprocal_().mul_(max_gradient_norm_).clamp_max_(1),
                      history_.back());
  for (const std::int64_t word : words_) steps_taken_[word] = history_.size();
  ++steps_;
  return norm;
}

}  // namespace domsweep::train
