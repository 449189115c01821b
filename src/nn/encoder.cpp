#include "domsweep/nn/encoder.hpp"

#include <ranges>
#include <utility>

namespace domsweep::nn {
namespace {

Slot add_table(Layout& layout, const std::string& name, std::int64_t rows, std::int64_t width) {
  return layout.add({"embeddings." + name + "_embeddings.weight"}, {rows, width},
                    Layout::Start::normal);
}

}  // namespace

Encoder::Encoder(Layout& layout, const EncoderConfig& config)
    : config_(config),
      words_(add_table(layout, "word", config.vocabulary, config.width)),
      positions_(add_table(layout, "position", config.positions, config.width)),
      token_types_(
          config.token_types > 0
              ? std::optional(add_table(layout, "token_type", config.token_types, config.width))
              : std::nullopt),
      norm_(layout, "embeddings.LayerNorm", config.width, config.norm_epsilon) {
  TORCH_CHECK(words_.offset == 0 && layout.row_width() == config.width);
  for (std::int64_t index = 0; index < config.layers; ++index) {
    layers_.emplace_back(layout, config, index);
  }
}

ops::Dropout Encoder::embedding_dropout(const Batch& batch) const {
  return batch.all_tokens.dropout(dropout_site::embeddings, config_.hidden_dropout);
}

at::Tensor Encoder::forward(const Mixed& weights, const Batch& batch, Outputs outputs,
                            Tape* tape) const {
  const at::Tensor words = words_.in(weights.fp32).index_select(0, batch.tokens);
  if (token_types_) words.add_(token_types_->in(weights.fp32).index_select(0, types_of(batch)));
  ops::Normalized embedded = norm_.forward(
      weights, positions_in(weights.working).index_select(0, batch.positions), words, {});
  Mixed hidden = std::exchange(embedded.output, {});
  if (tape != nullptr) tape->embedded = embedded;
  if (const ops::Dropout dropout = embedding_dropout(batch); dropout.rate > 0) {
    ops::on(words).apply_dropout(hidden.fp32, dropout);
    hidden.refresh();
  }

  for (const EncoderLayer& layer : layers_) {
    const bool last = &layer == &layers_.back();
    EncoderLayer::Tape recorded =
        layer.forward(weights, batch, hidden, last ? outputs : Outputs::all_tokens);
    hidden = std::exchange(recorded.result.output, {});
    if (tape != nullptr) tape->layers.push_back(std::move(recorded));
  }
  return hidden.fp32;
}

void Encoder::backward(const Buffers& buffers, const Batch& batch, Tape tape, at::Tensor gradient,
                       const OnFinal& on_final) const {
  for (const EncoderLayer& layer : std::views::reverse(layers_)) {
    gradient = layer.backward(buffers, batch, tape.layers.back(), std::move(gradient));
    tape.layers.pop_back();
    if (on_final) on_final(layer.offset());
  }
  ops::on(gradient).apply_dropout(gradient, embedding_dropout(batch));
  gradient = norm_.backward(buffers, tape.embedded, std::move(gradient), {}).residual;
  words_.in(buffers.gradients).index_add_(0, batch.tokens, gradient);
  positions_in(buffers.gradients).index_add_(0, batch.positions, gradient);
  if (token_types_) token_types_->in(buffers.gradients).index_add_(0, types_of(batch), gradient);
}

}  // namespace domsweep::nn
