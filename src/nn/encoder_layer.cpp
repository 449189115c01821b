#include "domsweep/nn/encoder_layer.hpp"

#include <ATen/ops/zeros_like.h>

#include <utility>

namespace domsweep::nn {
namespace {

std::string layer_name(std::int64_t index) {
  return "encoder.layer." + std::to_string(index) + ".";
}

std::string name_of_last_norm(const EncoderConfig& config, std::int64_t index) {
  if (!config.traits().pre_norm) return layer_name(index) + "output.LayerNorm";
  return index + 1 < config.layers ? layer_name(index + 1) + "input.LayerNorm"
                                   : "encoder.final.LayerNorm";
}

/// The branch then adds its own gradient to the output's.
ops::NormalizedGradients through_residual(const at::Tensor& gradient, bool is_bypassed) {
  if (!is_bypassed) return {.output = gradient};
  return {.output = at::zeros_like(gradient), .sum = gradient};
}

void rotate(const ops::Projections& projections, const Batch& batch, const EncoderLayer::Tape& tape,
            float direction) {
  if (!tape.rotations.defined()) return;
  const auto turn = [&](const at::Tensor& heads) {
    ops::on(heads).rotate(heads, batch.positions, tape.rotations, direction);
  };
  const std::int64_t width = projections.queries.size(1);
  if (projections.joined.defined()) {
    turn(projections.joined.slice(1, 0, 2 * width));
    return;
  }
  turn(projections.keys_values.slice(1, 0, width));
  if (tape.outputs == Outputs::all_tokens)
    turn(projections.queries);  // A first token's angles are 0.
}

}  // namespace

EncoderLayer::EncoderLayer(Layout& layout, const EncoderConfig& config, std::int64_t index)
    : config_(config),
      name_(layer_name(index)),
      has_bypassed_input_(config.traits().pre_norm && index > 0),
      first_dropout_site_(dropout_site::first_layer + (dropout_site::per_layer * index)),
      projections_(add_projections(layout)),
      mix_heads_(layout, {name_ + "attention.output.dense"}, config.width, config.width,
                 Bias{config.traits().biases}),
      attention_norm_(layout, name_ + "attention.output.LayerNorm", config.width,
                      config.norm_epsilon, Bias{config.traits().biases}, config.traits().pre_norm),
      expand_(layout, {name_ + "intermediate.dense"}, config.width,
              (config.traits().gated ? 2 : 1) * config.inner_width, Bias{config.traits().biases}),
      contract_(layout, {name_ + "output.dense"}, config.inner_width, config.width,
                Bias{config.traits().biases}),
      output_norm_(layout, name_of_last_norm(config, index), config.width, config.norm_epsilon,
                   Bias{config.traits().biases}, config.traits().pre_norm) {}

EncoderLayer::Projectors EncoderLayer::add_projections(Layout& layout) const {
  const std::string name = name_ + "attention.self.";
  const std::int64_t width = config_.width;
  if (config_.traits().one_projection) {
    const Linear joined(layout, {name + "query_key_value"}, width, 3 * width, Bias::without);
    return {joined.part(0, width), joined.part(width, 2 * width), joined};
  }
  Linear query(layout, {name + "query"}, width, width);
  Linear key_value(layout, {name + "key", name + "value"}, width, width);
  const Linear joined = Linear::join(layout, query, key_value);
  return {query, key_value, joined};
}

Hidden EncoderLayer::pass_on(ops::Normalized& normalized) {
  const at::Tensor output = std::exchange(normalized.output.fp32, {});
  const at::Tensor sum = std::exchange(normalized.sum, {});
  return {.residual = sum.defined() ? sum : output, .input = normalized.output.working};
}

ops::Projections EncoderLayer::project(const Mixed& weights, const Tape& tape) const {
  if (tape.outputs == Outputs::all_tokens && ops::on(tape.input).joins_projections())
    return ops::Projections::split(projections_.joined.forward(weights, tape.input));
  return {projections_.query.forward(weights, tape.query_input),
          projections_.key_value.forward(weights, tape.input)};
}

ops::NormalizedGradients EncoderLayer::project_backward(const Buffers& buffers, const Batch& batch,
                                                        const Tape& tape,
                                                        const ops::Projections& gradients,
                                                        const at::Tensor& residual_gradient) const {
  ops::NormalizedGradients result = through_residual(residual_gradient, has_bypassed_input_);
  if (gradients.joined.defined()) {
    projections_.joined.backward(buffers, tape.input, gradients.joined, result.output);
    return result;
  }
  projections_.query.backward(buffers, tape.query_input, gradients.queries, result.output);
  for (at::Tensor* rows : {&result.output, &result.sum}) {
    if (tape.outputs == Outputs::first_tokens && rows->defined())
      *rows = rows->new_zeros(tape.input.sizes()).index_add_(0, batch.starts, *rows);
  }
  projections_.key_value.backward(buffers, tape.input, gradients.keys_values, result.output);
  return result;
}

EncoderLayer::Tape EncoderLayer::forward(const Mixed& weights, const Batch& batch,
                                         const Hidden& input, const PositionTables& positions,
                                         Outputs outputs) const {
  const ops::Kernels& kernels = ops::on(input.residual);
  const bool all = outputs == Outputs::all_tokens;
  const bool gated = config_.traits().gated;
  const Selection& queries = all ? batch.all_tokens : batch.first_tokens;
  const auto of_queries = [&](const at::Tensor& rows) {
    return all ? rows : rows.index_select(0, batch.starts);
  };
  Tape tape{.outputs = outputs,
            .input = input.input,
            .query_input = of_queries(input.input),
            .rotations = positions.rotations,
            .attended_dropout = queries.dropout(first_dropout_site_ + 1, config_.attended_dropout),
            .result_dropout =
                queries.dropout(first_dropout_site_ + 2, gated ? 0 : config_.hidden_dropout)};
  tape.attention = {.inputs = project(weights, tape),
                    .query_spans = queries.spans,
                    .key_spans = batch.all_tokens.spans,
                    .heads = config_.heads,
                    .dropout = queries.dropout(first_dropout_site_, config_.attention_dropout),
                    .bias = positions.bias,
                    .bias_gradient = positions.bias_gradient};
  rotate(tape.attention.inputs, batch, tape, 1);
  tape.heads = kernels.attend(tape.attention);
  tape.attended = attention_norm_.forward(weights, mix_heads_.forward(weights, tape.heads.context),
                                          of_queries(input.residual), tape.attended_dropout);

  const Hidden attended = pass_on(tape.attended);
  tape.expanded = expand_.forward(weights, attended.input);
  tape.result =
      output_norm_.forward(weights,
                           contract_.forward(weights, gated ? kernels.geglu(tape.expanded)
                                                            : kernels.gelu(tape.expanded)),
                           attended.residual, tape.result_dropout);
  return tape;
}

ops::NormalizedGradients EncoderLayer::feed_backward(const Buffers& buffers, const Tape& tape,
                                                     const ops::AddNormGradients& gradients) const {
  at::Tensor d_expanded = contract_.input_gradient(buffers, gradients.branch);
  at::Tensor activated = tape.expanded;
  if (config_.traits().gated) {
    ops::on(activated).geglu_backward(activated, d_expanded);
    std::swap(activated, d_expanded);
  } else {
    ops::on(activated).gelu_backward(activated, d_expanded, expand_.bias(buffers.gradients));
  }
  contract_.add_weight_gradient(buffers, activated, gradients.branch);
  expand_.add_weight_gradient(buffers, tape.attended.output.working, d_expanded);
  ops::NormalizedGradients result = through_residual(gradients.residual, config_.traits().pre_norm);
  expand_.input_gradient(buffers, d_expanded, result.output);
  return result;
}

ops::NormalizedGradients EncoderLayer::backward(const Buffers& buffers, const Batch& batch,
                                                const Tape& tape,
                                                const ops::NormalizedGradients& gradients) const {
  const auto outer =
      output_norm_.backward(buffers, tape.result, gradients, tape.result_dropout, &contract_);
  const auto inner =
      attention_norm_.backward(buffers, tape.attended, feed_backward(buffers, tape, outer),
                               tape.attended_dropout, &mix_heads_);
  mix_heads_.add_weight_gradient(buffers, tape.heads.context, inner.branch);
  const ops::Projections d_projections =
      ops::on(inner.branch)
          .attend_backward(tape.attention, tape.heads,
                           mix_heads_.input_gradient(buffers, inner.branch));
  rotate(d_projections, batch, tape, -1);
  return project_backward(buffers, batch, tape, d_projections, inner.residual);
}

}  // namespace domsweep::nn
