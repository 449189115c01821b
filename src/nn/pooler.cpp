#include "domsweep/nn/pooler.hpp"

#include <ATen/ops/native_layer_norm.h>
#include <ATen/ops/native_layer_norm_backward.h>
#include <ATen/ops/tanh_backward.h>

#include <numbers>
#include <utility>

namespace domsweep::nn {
namespace {

at::Tensor token_counts(const Batch& batch) {
  const at::Tensor& offsets = batch.all_tokens.spans.offsets;
  return offsets.slice(0, 1).sub(batch.starts).unsqueeze(1);
}

Activation activation_of(const EncoderConfig& config) {
  const HeadStyle style = config.traits().head;
  if (style == HeadStyle::modernbert)
    return config.head.has_gelu ? Activation::gelu : Activation::none;
  return style == HeadStyle::distilbert ? Activation::relu : Activation::tanh;
}

/// A pretrained one may be missing, as from BERT saved as a masked language model.
Linear add_pooler(Layout& layout, const EncoderConfig& config) {
  const HeadStyle style = config.traits().head;
  const bool modern = style == HeadStyle::modernbert;
  layout.take_from(modern || style == HeadStyle::bert ? Layout::Source::checkpoint_if_there
                                                      : Layout::Source::fresh);
  return {
      layout, {"pooler.dense"}, config.width, config.width, Bias{!modern || config.head.has_bias}};
}

/// ATen's own GELU rounds by how the threads share it.
at::Tensor normal_below(const at::Tensor& x) {
  return x.div(std::numbers::sqrt2).erf_().add_(1).div_(2);
}

at::Tensor slope_of_gelu(const at::Tensor& x) {
  const at::Tensor density =
      x.square().div_(-2).exp_().mul_(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  return density.mul_(x).add_(normal_below(x));
}

}  // namespace

at::Tensor TokenPooling::forward(const at::Tensor& tokens, const Batch& batch) const {
  if (!has_mean) return tokens;
  return tokens.new_zeros({batch.starts.size(0), tokens.size(1)})
      .index_add_(0, batch.all_tokens.spans.owners, tokens)
      .div_(token_counts(batch))
      .add_(tokens.index_select(0, batch.starts), first_share);
}

at::Tensor TokenPooling::backward(const at::Tensor& gradient, const Batch& batch) const {
  if (!has_mean) return gradient;
  return gradient.div(token_counts(batch))
      .index_select(0, batch.all_tokens.spans.owners)
      .index_add_(0, batch.starts, gradient, first_share);
}

Standardized::Standardized(at::Tensor rows, double epsilon) : input(std::move(rows)) {
  std::tie(output, mean, inverse_deviation) =
      at::native_layer_norm(input, {input.size(1)}, {}, {}, epsilon);
}

at::Tensor Standardized::backward(const at::Tensor& gradient) const {
  return std::get<0>(at::native_layer_norm_backward(
      gradient, input, {input.size(1)}, mean, inverse_deviation, {}, {}, {true, false, false}));
}

Pooler::Pooler(Layout& layout, const EncoderConfig& config)
    : activation_(activation_of(config)),
      epsilon_(config.norm_epsilon),
      dense_(add_pooler(layout, config)) {
  if (config.traits().head == HeadStyle::modernbert)
    norm_scale_ = layout.add({"pooler.LayerNorm.weight"}, {config.width}, Layout::Start::ones);
}

Pooler::Tape Pooler::forward(const at::Tensor& weights, at::Tensor input) const {
  Tape tape{.input = std::move(input)};
  tape.output = dense_.forward(weights, tape.input);
  if (activation_ == Activation::tanh) tape.output.tanh_();
  if (activation_ == Activation::relu) tape.output.relu_();
  if (activation_ == Activation::gelu)
    tape.before_gelu = std::exchange(tape.output, normal_below(tape.output).mul_(tape.output));
  if (norm_scale_)
    tape.output =
        tape.standardized.emplace(tape.output, epsilon_).output.mul(norm_scale_->in(weights));
  return tape;
}

at::Tensor Pooler::backward(const Buffers& buffers, const Tape& tape, at::Tensor gradient) const {
  if (norm_scale_) {
    ops::on(gradient).add_column_sums(norm_scale_->in(buffers.gradients),
                                      gradient.mul(tape.standardized->output));
    gradient = tape.standardized->backward(gradient.mul(norm_scale_->in(buffers.weights.fp32)));
  }
  if (activation_ == Activation::tanh) gradient = at::tanh_backward(gradient, tape.output);
  if (activation_ == Activation::relu) gradient.mul_(tape.output.gt(0));
  if (activation_ == Activation::gelu) gradient.mul_(slope_of_gelu(tape.before_gelu));
  return dense_.backward(buffers, tape.input, gradient);
}

}  // namespace domsweep::nn
