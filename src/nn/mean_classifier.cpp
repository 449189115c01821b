#include "domsweep/nn/mean_classifier.hpp"

#include <ATen/ops/native_layer_norm.h>
#include <ATen/ops/native_layer_norm_backward.h>
#include <fmt/format.h>

#include <cmath>

#include "domsweep/nn/classifier.hpp"

namespace domsweep::nn {
namespace {

/// The layer that takes the mean has a residual connection, which adds the first token. The mean is
/// scaled to outweigh that, as far as fp16 has room.
constexpr double first_token_share = 1.0 / 1024;
constexpr double pooled_epsilon = 1e-12;

at::Tensor token_counts(const Batch& batch) {
  const at::Tensor& offsets = batch.all_tokens.spans.offsets;
  return offsets.slice(0, 1).sub(batch.starts).unsqueeze(1);
}

at::Tensor pool_tokens(const at::Tensor& tokens, const Batch& batch) {
  return tokens.new_zeros({batch.starts.size(0), tokens.size(1)})
      .index_add_(0, batch.all_tokens.spans.owners, tokens)
      .div_(token_counts(batch))
      .add_(tokens.index_select(0, batch.starts), first_token_share);
}

auto standardize(const at::Tensor& pooled) {
  return at::native_layer_norm(pooled, {pooled.size(1)}, {}, {}, pooled_epsilon);
}

}  // namespace

at::Tensor MeanClassifier::features(const Mixed& weights, const Batch& batch) const {
  const at::Tensor tokens = encoder_.forward(weights, batch, Outputs::all_tokens);
  return std::get<0>(standardize(pool_tokens(tokens, batch)));
}

void MeanClassifier::add_gradients(const Buffers& buffers, const Batch& batch,
                                   const at::Tensor& targets, const OnFinal& on_final) const {
  Encoder::Tape tape;
  const at::Tensor pooled =
      pool_tokens(encoder_.forward(buffers.weights, batch, Outputs::all_tokens, &tape), batch);
  const auto [vectors, mean, inverse_deviation] = standardize(pooled);
  at::Tensor gradient =
      add_cross_entropy(buffers, head().forward(buffers.weights.fp32, vectors), targets);
  gradient = std::get<0>(at::native_layer_norm_backward(
      head().backward(buffers, vectors, gradient), pooled, {pooled.size(1)}, mean,
      inverse_deviation, {}, {}, {true, false, false}));
  at::Tensor by_token = gradient.div(token_counts(batch))
                            .index_select(0, batch.all_tokens.spans.owners)
                            .index_add_(0, batch.starts, gradient, first_token_share);
  encoder_.backward(buffers, batch, std::move(tape), std::move(by_token), on_final);
}

std::map<std::string, at::Tensor> MeanClassifier::as_first_token_classifier(
    const at::Tensor& weights) const {
  EncoderConfig deeper = config();
  ++deeper.layers;
  const Classifier standard(deeper, columns());
  const at::Tensor flat = zeroed_buffer(standard.layout().size());
  std::map<std::string, at::Tensor> tensors;
  for (const Layout::Entry& entry : standard.layout().entries())
    tensors[entry.name] = entry.slot.in(flat).fill_(entry.start == Layout::Start::ones ? 1 : 0);
  for (const Layout::Entry& entry : layout().entries()) {
    if (tensors.contains(entry.name)) tensors[entry.name] = entry.slot.in(weights);
  }
  for (const char* part : {"self.value", "output.dense"}) {
    tensors.at(fmt::format("encoder.layer.{}.attention.{}.weight", config().layers, part))
        .fill_diagonal_(1 / std::sqrt(first_token_share));
  }

  // The pooler must let the vector through: small enough for tanh, or shifted clear of ReLU.
  const bool has_relu = config().architecture == Architecture::distilbert;
  const double scale = has_relu ? 1 : 1.0 / 4096;
  const double shift = has_relu ? std::sqrt(static_cast<double>(config().width)) : 0;
  tensors.at("pooler.dense.weight").fill_diagonal_(scale);
  tensors.at("pooler.dense.bias").fill_(shift);
  tensors["classifier.weight"] = head().weight(weights).div(scale);
  tensors["classifier.bias"] = head().bias(weights).sub(head().weight(weights).sum(1), shift);
  return tensors;
}

}  // namespace domsweep::nn
