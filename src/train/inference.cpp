#include "domsweep/train/inference.hpp"

#include <algorithm>
#include <cmath>

#include "domsweep/core/stop.hpp"
#include "domsweep/train/passes.hpp"
#include "domsweep/train/trainer.hpp"

namespace domsweep::train {
namespace {

Matrix infer(std::span<const Tokens> sequences, const auto& forward) {
  Matrix result;
  for (const auto [first, count] : split_into_passes(sequences)) {
    throw_if_stop_requested();
    const at::Tensor rows = forward(nn::Batch(sequences.subspan(first, count)));
    const float* values = rows.const_data_ptr<float>();
    result.columns = rows.size(1);
    result.values.insert(result.values.end(), values, values + rows.numel());
  }
  if (!std::ranges::all_of(result.values, [](float value) { return std::isfinite(value); })) {
    throw Diverged("the model's output is NaN or infinite");
  }
  return result;
}

}  // namespace

Matrix predict_logits(const nn::Classifier& model, const at::Tensor& weights,
                      std::span<const Tokens> sequences) {
  return infer(sequences, [&](const nn::Batch& batch) { return model.logits(weights, batch); });
}

Matrix embed(const nn::SentenceEncoder& model, const at::Tensor& weights,
             std::span<const Tokens> sequences) {
  return infer(sequences, [&](const nn::Batch& batch) { return model.embed(weights, batch); });
}

}  // namespace domsweep::train
