#include "rehearsal.hpp"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/stack.h>

#include <numeric>

#include "domsweep/core/random.hpp"
#include "domsweep/nn/host_tensors.hpp"
#include "domsweep/train/inference.hpp"

namespace domsweep::train {
namespace {

/// One batch's sequence lengths. They end inside tiles and chunks, and the first is long enough for
/// FlashAttention.
constexpr std::array lengths{150, 70, 33, 17, 9, 5, 3, 2};
constexpr std::int64_t vocabulary = 500;

/// Its heads are as wide as the model's, since that picks the attention kernel.
nn::EncoderConfig shrunk(nn::EncoderConfig config, float dropout) {
  const std::int64_t head_width = config.width / config.heads;
  config.heads = std::min<std::int64_t>(config.heads, 4);
  config.width = config.heads * head_width;
  config.inner_width = std::min(config.inner_width, 2 * config.width);
  config.layers = 2;
  config.vocabulary = vocabulary;
  if (config.padding_word) config.padding_word = 0;
  config.positions = config.first_position + lengths.front();
  config.set_dropout(dropout);
  return config;
}

/// Larger than BERT's initial weights, at which attention is uniform and would hide mistakes.
at::Tensor lively_weights(const nn::Layout& layout) {
  const auto generator = at::detail::createCPUGenerator(1);
  at::Tensor weights = nn::zeroed_buffer(layout.size());
  for (const auto& entry : layout.entries()) {
    const double mean = entry.start == nn::Layout::Start::ones ? 1 : 0;
    entry.slot.in(weights).normal_(mean, 1 / std::sqrt(entry.slot.shape.back()), generator);
    // DistilBERT's ReLU must see nothing near zero, where rounding would switch a whole gradient.
    if (entry.name == "pooler.dense.weight") entry.slot.in(weights).div_(4);
    if (entry.name == "pooler.dense.bias") entry.slot.in(weights).sign_().mul_(1.5);
  }
  return weights;
}

}  // namespace

Rehearsal::Rehearsal(const CheckedModel& model)
    : models_{model.with_head(shrunk(model.config, 0)),
              model.with_head(shrunk(model.config, 0.2F))},
      weights_(lively_weights(models_[0]->layout())),
      texts_(2 * lengths.size()) {
  Random random("rehearsal");
  for (std::size_t i = 0; i < texts_.size(); ++i) {
    // The second batch has the first one's bucket, and its texts in another order.
    texts_[i].resize(lengths[i < lengths.size() ? i : texts_.size() - 1 - i]);
    for (TokenId& token : texts_[i]) token = static_cast<TokenId>(random.below(vocabulary));
    const Tokens& sequence = examples_.sequences.emplace_back(texts_[i], texts_[i].size() / 2);
    std::vector<float>& targets = examples_.targets.emplace_back(
        models_[0]->rows(nn::BatchShape::of({&sequence, 1})) * models_[0]->columns());
    targets[random.below(targets.size())] = 1;
  }
}

void Rehearsal::train(bool dropout, const nn::Device& device, Results& results) const {
  constexpr double learning_rate = 1e-6;  // So that the devices' weights do not drift apart.
  const nn::Model& model = *models_[dropout ? 1 : 0];
  const char* when = dropout ? "with dropout" : "without dropout";
  std::array<std::size_t, 2 * lengths.size()> rows{};
  std::iota(rows.begin(), rows.end(), 0);

  // Clipping tests the norm, but would hide gradients that are all too large.
  TrainingState state{weights_.clone()};
  Trainer trainer(model, state, examples_, 0, {device}, dropout ? 0.1 : INFINITY);
  std::vector<at::Tensor> losses;
  for (const std::size_t batch : {0, 1, 0}) {
    losses.push_back(trainer.step(std::span(rows).subspan(batch * lengths.size(), lengths.size()),
                                  learning_rate));
  }
  trainer.settle();

  results[fmt::format("the loss {}", when)] = {at::stack(losses).cpu()};
  // These are a weighted sum of the three steps' gradients.
  const at::Tensor moments = state.first_moments.cpu();
  // Adam's first steps follow the gradients' signs, which rounding flips where they are small.
  results[fmt::format("Adam's update {}", when)] = {
      state.weights.cpu().sub(weights_).mul_(moments.abs())};
  const double least_norm = moments.norm().item<double>() / 100;
  for (const auto& entry : model.layout().entries()) {
    results[fmt::format("the gradient of {} {}", entry.name, when)] = {entry.slot.in(moments),
                                                                       least_norm};
  }
}

Rehearsal::Results Rehearsal::run(const nn::Device& device) const {
  const auto batch = std::span(examples_.sequences).first(lengths.size());
  const auto logits = [&] {
    return nn::view_of(predict_logits(*models_[0], weights_, batch, {device}, {}).values).clone();
  };
  Results results{{"the output", {logits()}}};
  {
    const nn::ops::Fp32Products exactly;
    results["the output in fp32"] = {logits()};
  }
  for (const bool dropout : {false, true}) train(dropout, device, results);
  return results;
}

}  // namespace domsweep::train
