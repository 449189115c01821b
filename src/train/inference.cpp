#include "domsweep/train/inference.hpp"

#include <ATen/ops/zeros.h>

#include "domsweep/train/trainer.hpp"

namespace domsweep::train {
namespace {

using Forward = std::function<at::Tensor(const at::Tensor& weights, const nn::Batch&)>;

void fill_rows(at::Tensor rows, const at::Tensor& weights, std::span<const Tokens> sequences,
               const nn::Device& device, const Forward& forward) {
  PassPlanner planner(device.tokens_per_pass);
  while (!sequences.empty()) {
    for (const Slice& slice : planner.plan(sequences)) {
      throw_if_stop_requested();
      const auto pass = sequences.first(slice.count);
      const auto shape = nn::BatchShape::of(pass);
      try {
        const nn::Batch batch(device.upload(nn::Batch::pack(pass, shape)), shape);
        rows.slice(0, 0, shape.sequences).copy_(forward(weights, batch));
      } catch (const c10::OutOfMemoryError&) {
        planner.shrink_below(pass);
        break;
      }
      rows = rows.slice(0, shape.sequences);
      sequences = sequences.subspan(slice.count);
    }
  }
}

Matrix infer(const at::Tensor& weights, std::span<const Tokens> sequences, std::int64_t columns,
             const Compute& compute, const Forward& forward) {
  const nn::Device& device = compute.device;
  Team& team = *compute.team;
  const at::Tensor rows = at::zeros({std::ssize(sequences), columns}, device.fp32());
  const Slice share = cut_by_tokens(sequences, team.size())[team.rank()];
  fill_rows(rows.slice(0, static_cast<std::int64_t>(share.first)),
            weights.to(device.place, device.precision), share.of(sequences), device, forward);
  team.meet(0, false);
  team.start(rows);
  team.finish();

  const at::Tensor host = rows.cpu();
  if (!host.isfinite().all().item<bool>()) throw Diverged("the model's output is NaN or infinite");
  const float* values = host.const_data_ptr<float>();
  return {.columns = static_cast<std::size_t>(columns), .values = {values, values + host.numel()}};
}

}  // namespace

Matrix predict_logits(const nn::Classifier& model, const at::Tensor& weights,
                      std::span<const Tokens> sequences, const Compute& compute) {
  return infer(weights, sequences, model.classes(), compute,
               std::bind_front(&nn::Classifier::logits, &model));
}

Matrix embed(const nn::SentenceEncoder& model, const at::Tensor& weights,
             std::span<const Tokens> sequences, const Compute& compute) {
  return infer(weights, sequences, model.layout().row_width(), compute,
               std::bind_front(&nn::SentenceEncoder::embed, &model));
}

}  // namespace domsweep::train
