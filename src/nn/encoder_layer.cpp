#include "domsweep/nn/encoder_layer.hpp"

#include <utility>

namespace domsweep::nn {

EncoderLayer::EncoderLayer(Layout& layout, const EncoderConfig& config, std::int64_t index)
    : config_(config),
      name_("encoder.layer." + std::to_string(index) + "."),
      first_dropout_site_(dropout_site::first_layer + (dropout_site::per_layer * index)),
      query_(layout, {name_ + "attention.self.query"}, config.width, config.width),
      key_value_(layout, {name_ + "attention.self.key", name_ + "attention.self.value"},
                 config.width, config.width),
      query_key_value_(Linear::join(layout, query_, key_value_)),
      mix_heads_(layout, {name_ + "attention.output.dense"}, config.width, config.width),
      attention_norm_(layout, name_ + "attention.output.LayerNorm", config.width,
                      config.norm_epsilon),
      expand_(layout, {name_ + "intermediate.dense"}, config.width, config.inner_width),
      contract_(layout, {name_ + "output.dense"}, config.inner_width, config.width),
      output_norm_(layout, name_ + "output.LayerNorm", config.width, config.norm_epsilon) {}

ops::Projections EncoderLayer::project(const at::Tensor& weights, const Tape& tape) const {
  if (tape.outputs == Outputs::all_tokens && ops::on(weights).joins_projections())
    return ops::Projections::split(query_key_value_.forward(weights, tape.input));
  return {query_.forward(weights, tape.query_input), key_value_.forward(weights, tape.input)};
}

at::Tensor EncoderLayer::project_backward(const Buffers& buffers, const Batch& batch,
                                          const Tape& tape, const ops::Projections& gradients,
                                          const at::Tensor& residual_gradient) const {
  if (gradients.joined.defined())
    return query_key_value_.backward(buffers, tape.input, gradients.joined, residual_gradient);
  at::Tensor d_input =
      query_.backward(buffers, tape.query_input, gradients.queries, residual_gradient);
  if (tape.outputs == Outputs::first_tokens)
    d_input = d_input.new_zeros(tape.input.sizes()).index_add_(0, batch.starts, d_input);
  return key_value_.backward(buffers, tape.input, gradients.keys_values, d_input);
}

EncoderLayer::Tape EncoderLayer::forward(const Mixed& weights, const Batch& batch,
                                         const Mixed& input, Outputs outputs) const {
  const ops::Kernels& kernels = ops::on(input.fp32);
  const bool all = outputs == Outputs::all_tokens;
  const Selection& queries = all ? batch.all_tokens : batch.first_tokens;
  const Mixed query_input = input.map(
      [&](const at::Tensor& rows) { return all ? rows : rows.index_select(0, batch.starts); });
  Tape tape{.outputs = outputs,
            .input = input.working,
            .query_input = query_input.working,
            .attended_dropout = queries.dropout(first_dropout_site_ + 1, config_.attended_dropout),
            .result_dropout = queries.dropout(first_dropout_site_ + 2, config_.hidden_dropout)};
  tape.attention = {.inputs = project(weights.working, tape),
                    .query_spans = queries.spans,
                    .key_spans = batch.all_tokens.spans,
                    .heads = config_.heads,
                    .dropout = queries.dropout(first_dropout_site_, config_.attention_dropout)};
  tape.heads = kernels.attend(tape.attention);
  tape.attended =
      attention_norm_.forward(weights, mix_heads_.forward(weights.working, tape.heads.context),
                              query_input.fp32, tape.attended_dropout);
  tape.expanded = expand_.forward(weights.working, tape.attended.output.working);
  // The backward pass has no use for the residual stream.
  tape.result =
      output_norm_.forward(weights, contract_.forward(weights.working, kernels.gelu(tape.expanded)),
                           std::exchange(tape.attended.output.fp32, {}), tape.result_dropout);
  return tape;
}

at::Tensor EncoderLayer::backward(const Buffers& buffers, const Batch& batch, const Tape& tape,
                                  at::Tensor gradient) const {
  const ops::Kernels& kernels = ops::on(gradient);
  const auto outer = output_norm_.backward(buffers, tape.result, std::move(gradient),
                                           tape.result_dropout, &contract_);
  const at::Tensor d_expanded = contract_.input_gradient(buffers, outer.branch);
  kernels.gelu_backward(tape.expanded, d_expanded, expand_.bias(buffers.gradients));
  contract_.add_weight_gradient(buffers, tape.expanded, outer.branch);
  expand_.add_weight_gradient(buffers, tape.attended.output.working, d_expanded);

  const auto inner = attention_norm_.backward(
      buffers, tape.attended, expand_.input_gradient(buffers, d_expanded, outer.residual),
      tape.attended_dropout, &mix_heads_);
  mix_heads_.add_weight_gradient(buffers, tape.heads.context, inner.branch);
  const ops::Projections d_projections = kernels.attend_backward(
      tape.attention, tape.heads, mix_heads_.input_gradient(buffers, inner.branch));
  return project_backward(buffers, batch, tape, d_projections, inner.residual);
}

}  // namespace domsweep::nn
