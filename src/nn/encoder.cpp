#include "domsweep/nn/encoder.hpp"

#include <ranges>
#include <utility>

namespace domsweep::nn {
namespace {

/// None, if it has no rows.
std::optional<Slot> add_table(Layout& layout, const std::string& name, std::int64_t rows,
                              std::int64_t width) {
  if (rows == 0) return std::nullopt;
  return layout.add({"embeddings." + name + "_embeddings.weight"}, {rows, width},
                    Layout::Start::normal);
}

}  // namespace

Encoder::Encoder(Layout& layout, const EncoderConfig& config)
    : config_(config),
      words_(add_table(layout, "word", config.vocabulary, config.width).value()),
      positions_(add_table(layout, "position",
                           config.traits().positions == Positions::rotary ? 0 : config.positions,
                           config.width)),
      token_types_(add_table(layout, "token_type", config.token_types, config.width)),
      norm_(layout, "embeddings.LayerNorm", config.width, config.norm_epsilon,
            Bias{config.traits().biases}),
      relative_positions_(layout, config) {
  TORCH_CHECK(words_.offset == 0 && layout.row_width() == config.width);
  for (std::int64_t index = 0; index < config.layers; ++index) {
    layers_.emplace_back(layout, config, index);
  }
}

ops::Dropout Encoder::embedding_dropout(const Batch& batch) const {
  return batch.all_tokens.dropout(dropout_site::embeddings, config_.hidden_dropout);
}

ops::Normalized Encoder::embed(const Mixed& weights, const Batch& batch) const {
  const at::Tensor words = words_.in(weights.fp32).index_select(0, batch.tokens);
  if (token_types_) words.add_(token_types_->in(weights.fp32).index_select(0, types_of(batch)));
  ops::Normalized embedded =
      norm_.forward(weights,
                    positions_ ? positions_in(weights.working).index_select(0, batch.positions)
                               : weights.working.new_zeros(words.sizes()),
                    words, {});
  if (const ops::Dropout dropout = embedding_dropout(batch); dropout.rate > 0) {
    ops::on(words).apply_dropout(embedded.output.fp32, dropout);
    embedded.output.refresh();
  }
  return embedded;
}

at::Tensor Encoder::forward(const Mixed& weights, const Batch& batch, Outputs outputs,
                            Tape* tape) const {
  ops::Normalized embedded = embed(weights, batch);
  Hidden hidden = EncoderLayer::pass_on(embedded);
  const auto positions = relative_positions_.compute(weights.fp32, batch.all_tokens.spans.longest);
  if (tape != nullptr) *tape = {.embedded = embedded, .positions = positions};
  embedded = {};

  at::Tensor output;
  for (std::int64_t index = 0; index < config_.layers; ++index) {
    const bool last = index + 1 == config_.layers;
    EncoderLayer::Tape recorded = layers_[index].forward(
        weights, batch, hidden, relative_positions_.of_layer(positions, index),
        last ? outputs : Outputs::all_tokens);
    if (last) output = recorded.result.output.fp32;
    hidden = EncoderLayer::pass_on(recorded.result);
    if (tape != nullptr) tape->layers.push_back(std::move(recorded));
  }
  return output;
}

void Encoder::backward(const Buffers& buffers, const Batch& batch, Tape tape, at::Tensor gradient,
                       const OnFinal& on_final) const {
  ops::NormalizedGradients gradients{.output = std::move(gradient)};
  for (const EncoderLayer& layer : std::views::reverse(layers_)) {
    gradients = layer.backward(buffers, batch, tape.layers.back(), gradients);
    tape.layers.pop_back();
    if (on_final) on_final(layer.offset());
  }
  relative_positions_.add_gradient(buffers, tape.positions);
  ops::on(gradients.output).apply_dropout(gradients.output, embedding_dropout(batch));
  gradient = norm_.backward(buffers, tape.embedded, gradients, {}).residual;
  words_.in(buffers.gradients).index_add_(0, batch.tokens, gradient);
  if (config_.padding_word) words_.in(buffers.gradients)[*config_.padding_word].zero_();
  if (positions_) positions_in(buffers.gradients).index_add_(0, batch.positions, gradient);
  if (token_types_) token_types_->in(buffers.gradients).index_add_(0, types_of(batch), gradient);
}

}  // namespace domsweep::nn
