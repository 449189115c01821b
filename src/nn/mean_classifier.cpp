#include "domsweep/nn/mean_classifier.hpp"

#include <fmt/format.h>

#include <cmath>

#include "domsweep/nn/classifier.hpp"

namespace domsweep::nn {
namespace {

/// The layer that takes the mean has a residual connection, which adds the first token. The mean is
/// scaled to outweigh that, as far as fp16 has room.
constexpr double first_token_share = 1.0 / 1024;
constexpr double pooled_epsilon = 1e-12;

TokenPooling saveable_pooling(const Traits& traits) {
  if (traits.positions == Positions::learned_and_biased) return {};
  return {.has_mean = true,
          .first_share = traits.head == HeadStyle::modernbert ? 0 : first_token_share};
}

}  // namespace

MeanClassifier::MeanClassifier(const EncoderConfig& config, std::int64_t classes, Loss loss)
    : LinearHeadModel(config, {"mean_classifier", classes, Layout::Source::fresh, 0}),
      loss_(loss),
      pooling_(saveable_pooling(config.traits())) {}

at::Tensor MeanClassifier::features(const Mixed& weights, const Batch& batch) const {
  const at::Tensor tokens = encoder_.forward(weights, batch, pooling_.outputs());
  return Standardized(pooling_.forward(tokens, batch), pooled_epsilon).output;
}

void MeanClassifier::add_gradients(const Buffers& buffers, const Batch& batch,
                                   const at::Tensor& targets, const OnFinal& on_final) const {
  Encoder::Tape tape;
  const Standardized vectors(
      pooling_.forward(encoder_.forward(buffers.weights, batch, pooling_.outputs(), &tape), batch),
      pooled_epsilon);
  at::Tensor gradient = add_cross_entropy(
      buffers, head().forward(buffers.weights.fp32, vectors.output), targets, loss_);
  gradient = vectors.backward(head().backward(buffers, vectors.output, gradient));
  encoder_.backward(buffers, batch, std::move(tape), pooling_.backward(gradient, batch), on_final);
}

EncoderConfig MeanClassifier::classifier_config() const {
  EncoderConfig standard = config();
  if (standard.traits().head == HeadStyle::modernbert) {
    standard.head = {.pools_mean = true, .has_bias = false, .has_gelu = false};
  } else {
    ++standard.layers;
  }
  return standard;
}

std::map<std::string, at::Tensor> MeanClassifier::as_classifier(const at::Tensor& weights) const {
  const Classifier standard(classifier_config(), columns());
  const at::Tensor flat = zeroed_buffer(standard.layout().size());
  std::map<std::string, at::Tensor> tensors;
  for (const Layout::Entry& entry : standard.layout().entries())
    tensors[entry.name] = entry.slot.in(flat).fill_(entry.start == Layout::Start::ones ? 1 : 0);
  for (const Layout::Entry& entry : layout().entries()) {
    if (tensors.contains(entry.name)) tensors[entry.name] = entry.slot.in(weights);
  }
  const HeadStyle style = config().traits().head;
  if (style == HeadStyle::modernbert) {
    tensors.at("pooler.dense.weight")
        .fill_diagonal_(16);  // To outweigh the epsilon of its LayerNorm.
    tensors["classifier.weight"] = head().weight(weights);
    tensors["classifier.bias"] = head().bias(weights);
    return tensors;
  }
  for (const char* part : {"self.value", "output.dense"}) {
    tensors.at(fmt::format("encoder.layer.{}.attention.{}.weight", config().layers, part))
        .fill_diagonal_(pooling_.has_mean ? 1 / std::sqrt(first_token_share) : 0);
  }

  // The pooler must let the vector through: small enough for tanh, or shifted clear of ReLU.
  const bool has_relu = style == HeadStyle::distilbert;
  const double scale = has_relu ? 1 : 1.0 / 4096;
  const double shift = has_relu ? std::sqrt(static_cast<double>(config().width)) : 0;
  tensors.at("pooler.dense.weight").fill_diagonal_(scale);
  tensors.at("pooler.dense.bias").fill_(shift);
  tensors["classifier.weight"] = head().weight(weights).div(scale);
  tensors["classifier.bias"] = head().bias(weights).sub(head().weight(weights).sum(1), shift);
  return tensors;
}

}  // namespace domsweep::nn
