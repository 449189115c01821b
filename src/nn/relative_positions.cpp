#include "domsweep/nn/relative_positions.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/pow.h>

namespace domsweep::nn {
namespace {

constexpr std::int64_t bucket_count = 32;

/// Finite, so that softmax may meet keys that are all outside the window before any inside.
constexpr double outside_window = -1e9;

/// T5's buckets: on each side, 8 for the nearest distances and then two to a doubling.
at::Tensor buckets_of(const at::Tensor& distances) {
  constexpr std::int64_t per_side = bucket_count / 2;
  constexpr double exact = 8;
  constexpr double against_rounding = 1e-4;
  const at::Tensor sizes = distances.abs();
  const at::Tensor far =
      sizes.clamp_min(exact).div_(exact).log2_().mul_(2).add_(exact + against_rounding);
  return sizes.minimum(far).clamp_max_(per_side - 1).add_(distances.gt(0), per_side).to(at::kLong);
}

at::Tensor rotations(const at::Tensor& positions, double base, std::int64_t head_width) {
  const at::Tensor exponents = at::arange(0, head_width, 2, positions.options()).div_(head_width);
  const at::Tensor angles = positions.outer(at::pow(base, exponents).reciprocal_());
  return at::cat({angles.cos(), angles.sin()}, 1);
}

}  // namespace

RelativePositions::RelativePositions(Layout& layout, const EncoderConfig& config)
    : config_(config) {
  if (config.traits().positions != Positions::learned_and_biased) return;
  bias_ = layout.add({"encoder.relative_attention_bias.weight"}, {bucket_count, config.heads},
                     Layout::Start::normal);
}

RelativePositions::Tables RelativePositions::compute(const at::Tensor& weights,
                                                     std::int64_t longest) const {
  if (config_.traits().positions == Positions::learned) return {};
  const at::Tensor distances = at::arange(1 - longest, longest, weights.options());
  if (bias_) {
    const at::Tensor buckets = buckets_of(distances);
    const at::Tensor bias = bias_->in(weights).t().index_select(1, buckets).contiguous();
    return {.global = {.bias = bias, .bias_gradient = bias.new_zeros(bias.sizes())},
            .buckets = buckets};
  }

  const Rotary& rotary = config_.rotary;
  const at::Tensor positions = distances.slice(0, longest - 1);
  const std::int64_t head_width = config_.width / config_.heads;
  const at::Tensor window = distances.abs().gt_(rotary.window).mul_(outside_window);
  return {.global = {.rotations = rotations(positions, rotary.global_base, head_width)},
          .local = {.rotations = rotations(positions, rotary.local_base, head_width),
                    .bias = window.expand({config_.heads, -1})}};
}

const PositionTables& RelativePositions::of_layer(const Tables& tables, std::int64_t index) const {
  const bool is_local =
      config_.traits().positions == Positions::rotary && index % config_.rotary.global_every != 0;
  return is_local ? tables.local : tables.global;
}

void RelativePositions::add_gradient(const Buffers& buffers, const Tables& tables) const {
  if (bias_)
    bias_->in(buffers.gradients).index_add_(0, tables.buckets, tables.global.bias_gradient.t());
}

}  // namespace domsweep::nn
