#include "domsweep/train/adam.hpp"

#include <ATen/ops/from_blob.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "domsweep/nn/host_tensors.hpp"

namespace domsweep::train {
namespace {

constexpr double beta1 = 0.9;
constexpr double beta2 = 0.999;
constexpr float epsilon = 1e-8F;

/// The rows that lie wholly within a matrix.
at::Tensor matrix_rows(const nn::Layout& layout) {
  const std::int64_t width = layout.row_width();
  at::Tensor rows = at::zeros({layout.size() / width}, at::kBool);
  for (const auto& entry : layout.entries()) {
    const std::int64_t offset = entry.slot.offset;
    if (entry.is_matrix)
      rows.slice(0, (offset + width - 1) / width, (offset + entry.slot.size()) / width).fill_(true);
  }
  return rows;
}

/// No copy is made.
at::Tensor view_of(std::vector<std::int64_t>& words) {
  return at::from_blob(words.data(), {std::ssize(words)}, at::kLong);
}

}  // namespace

Adam::Adam(TrainingState& state, const nn::Buffers& buffers, const nn::Layout& layout,
           std::int64_t vocabulary, nn::Device device, double max_gradient_norm)
    : state_(state),
      device_(std::move(device)),
      max_gradient_norm_(max_gradient_norm),
      steps_taken_(vocabulary),
      words_(buffers.gradients.new_empty({vocabulary}, at::kLong)) {
  for (at::Tensor* flat : {&state.first_moments, &state.second_moments}) {
    *flat = flat->defined()
                ? flat->to(device_.place)
                : nn::zeroed_buffer(layout.size(), device_.place, vocabulary * layout.row_width());
  }
  const auto as_rows = [&](const at::Tensor& flat) {
    return flat.narrow(0, 0, layout.size()).view({-1, layout.row_width()});
  };
  rows_ = {.weights = buffers.weights.map(as_rows),
           .gradients = as_rows(buffers.gradients),
           .first_moments = as_rows(state.first_moments),
           .second_moments = as_rows(state.second_moments),
           .vocabulary = vocabulary,
           .words = words_.slice(0, 0, 0)};
  for (const auto& entry : layout.entries()) {
    if (entry.is_matrix) matrices_.push_back(entry.slot.in(buffers.weights.fp32));
  }
  if (device_.gpu) rows_.overwritten_rows = device_.upload(matrix_rows(layout));
}

void Adam::catch_up(std::span<const std::int64_t> words) {
  std::vector<nn::ops::Lag> lags;
  for (const std::int64_t word : words) {
    const std::size_t missed = history_.size() - steps_taken_[word].value_or(history_.size());
    if (missed > 0) lags.push_back({word, missed});
    steps_taken_[word] = history_.size();
  }
  nn::ops::on(rows_.gradients).adam_catch_up(rows_, lags, history_);
}

void Adam::prepare(std::span<const Tokens> sequences) {
  if (steps_taken_.empty()) return;
  device_.gpu ? add_new_words(sequences) : prepare_lazily(sequences);
}

void Adam::prepare_lazily(std::span<const Tokens> sequences) {
  std::vector<std::int64_t> words;
  for (const Tokens sequence : sequences)
    words.insert(words.end(), sequence.begin(), sequence.end());
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  catch_up(words);
  rows_.words = words_.slice(0, 0, std::ssize(words)).copy_(view_of(words));
}

void Adam::add_new_words(std::span<const Tokens> sequences) {
  std::vector<std::int64_t> words;
  for (const Tokens sequence : sequences) {
    for (const TokenId word : sequence) {
      if (!std::exchange(steps_taken_[word], 0)) words.push_back(word);
    }
  }
  if (words.empty()) return;
  const std::int64_t known = rows_.words.size(0);
  rows_.words = words_.slice(0, 0, known + std::ssize(words));
  rows_.words.slice(0, known).copy_(device_.staged(view_of(words)), /*non_blocking=*/true);
}

void Adam::settle() {
  if (device_.gpu) {
    if (!state_.weights.is_alias_of(rows_.weights.fp32))
      state_.weights.copy_(rows_.weights.fp32.flatten());
    return;
  }
  std::vector<std::int64_t> words;
  for (std::int64_t word = 0; word < std::ssize(steps_taken_); ++word) {
    if (steps_taken_[word]) words.push_back(word);
  }
  catch_up(words);
}

void Adam::shrink_matrices(double factor) {
  for (const at::Tensor& matrix : matrices_) matrix.mul_(factor);
}

void Adam::step(double learning_rate, const at::Tensor& norm, float loss_scale) {
  const auto step = static_cast<double>(++state_.steps);
  history_.push_back(
      {.beta1 = beta1,
       .beta2 = beta2,
       .epsilon = epsilon,
       .step_size = static_cast<float>(learning_rate / (1 - std::pow(beta1, step))),
       .second_correction = static_cast<float>(1 / std::sqrt(1 - std::pow(beta2, step)))});
  const at::Tensor gradient_scale =
      norm.add(1e-6 * loss_scale).reciprocal_().mul_(max_gradient_norm_).clamp_max_(1 / loss_scale);
  nn::ops::on(norm).adam_update(rows_, gradient_scale, history_.back());
  if (device_.gpu) return;
  for (const std::int64_t word : nn::values_in<std::int64_t>(rows_.words))
    steps_taken_[word] = history_.size();
}

}  // namespace domsweep::train
