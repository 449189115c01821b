#include "domsweep/nn/encoder_layer.hpp"

#include <ATen/ops/zeros_like.h>

#include <utility>

namespace domsweep::nn {

EncoderLayer::EncoderLayer(Layout& layout, const EncoderConfig& config, std::int64_t index)
    : config_(config),
      name_("encoder.layer." + std::to_string(index) + "."),
      first_dropout_site_(dropout_site::first_layer + (dropout_site::per_layer * index)),
      query_(layout, {name_ + "attention.self.query"}, config.width, config.width),
      key_value_(layout, {name_ + "attention.self.key", name_ + "attention.self.value"},
                 config.width, config.width),
      mix_heads_(layout, {name_ + "attention.output.dense"}, config.width, config.width),
      attention_norm_(layout, name_ + "attention.output.LayerNorm", config.width,
                      config.norm_epsilon),
      expand_(layout, {name_ + "intermediate.dense"}, config.width, config.inner_width),
      contract_(layout, {name_ + "output.dense"}, config.inner_width, config.width),
      output_norm_(layout, name_ + "output.LayerNorm", config.width, config.norm_epsilon) {}

EncoderLayer::Tape EncoderLayer::forward(const at::Tensor& weights, const Batch& batch,
                                         const at::Tensor& input, Outputs outputs) const {
  const ops::Kernels& kernels = ops::on(input);
  const bool all = outputs == Outputs::all_tokens;
  const Selection& queries = all ? batch.all_tokens : batch.first_tokens;
  Tape tape{.outputs = outputs,
            .input = input,
            .query_input = all ? input : input.index_select(0, batch.starts),
            .attended_dropout = queries.dropout(first_dropout_site_ + 1, config_.attended_dropout),
            .result_dropout = queries.dropout(first_dropout_site_ + 2, config_.hidden_dropout)};
  tape.attention = {.queries = query_.forward(weights, tape.query_input),
                    .keys_values = key_value_.forward(weights, input),
                    .query_spans = queries.spans,
                    .key_spans = batch.all_tokens.spans,
                    .heads = config_.heads,
                    .dropout = queries.dropout(first_dropout_site_, config_.attention_dropout)};
  tape.heads = kernels.attend(tape.attention);
  tape.attended = attention_norm_.forward(weights, mix_heads_.forward(weights, tape.heads.context),
                                          tape.query_input, tape.attended_dropout);
  tape.expanded = expand_.forward(weights, tape.attended.output);
  tape.result =
      output_norm_.forward(weights, contract_.forward(weights, kernels.gelu(tape.expanded)),
                           tape.attended.output, tape.result_dropout);
  return tape;
}

at::Tensor EncoderLayer::backward(const Buffers& buffers, const Batch& batch, const Tape& tape,
                                  at::Tensor gradient) const {
  const ops::Kernels& kernels = ops::on(gradient);
  const auto outer =
      output_norm_.backward(buffers, tape.result, std::move(gradient), tape.result_dropout);
  const at::Tensor d_expanded = contract_.input_gradient(buffers.weights, outer.branch);
  kernels.gelu_backward(tape.expanded, d_expanded);
  contract_.add_parameter_gradients(buffers.gradients, tape.expanded, outer.branch);
  at::Tensor d_attended =
      expand_.backward(buffers, tape.attended.output, d_expanded, outer.residual);

  const auto inner = attention_norm_.backward(buffers, tape.attended, std::move(d_attended),
                                              tape.attended_dropout);
  const ops::AttentionGradients d_attention = kernels.attend_backward(
      tape.attention, tape.heads, mix_heads_.backward(buffers, tape.heads.context, inner.branch));
  at::Tensor d_input =
      query_.backward(buffers, tape.query_input, d_attention.queries, inner.residual);
  if (tape.outputs == Outputs::first_tokens) {
    d_input = at::zeros_like(tape.input).index_add_(0, batch.starts, d_input);
  }
  return key_value_.backward(buffers, tape.input, d_attention.keys_values, d_input);
}

}  // namespace domsweep::nn
