#include "domsweep/train/inference.hpp"

#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/ops/zeros.h>

#include "domsweep/core/activity.hpp"
#include "domsweep/nn/host_tensors.hpp"
#include "domsweep/train/trainer.hpp"

namespace domsweep::train {
namespace {

std::int64_t one_a_sequence(const nn::BatchShape& shape) { return shape.sequences; }

struct Inference {
  std::function<at::Tensor(const nn::Mixed& weights, const nn::Batch&)> forward;
  std::int64_t columns;
  std::span<const Tokens> sequences;
  std::size_t pass_scale = 1;
  std::function<std::int64_t(const nn::BatchShape&)> rows_for = one_a_sequence;
  std::span<const std::uint64_t> noise_seeds;

  std::int64_t rows_of(Slice slice) const {
    return rows_for(nn::BatchShape::of(slice.of(sequences)));
  }

  at::Tensor run_pass(const nn::Mixed& weights, Slice pass, const nn::Device& device) const {
    const auto shape = nn::BatchShape::of(pass.of(sequences));
    const auto seeds = noise_seeds.empty() ? noise_seeds : pass.of(noise_seeds);
    return forward(weights,
                   {device.upload(nn::Batch::pack(pass.of(sequences), shape, seeds)), shape});
  }

  void fill(const at::Tensor& rows, const nn::Mixed& weights, Slice left,
            const nn::Device& device) const {
    std::int64_t row = rows_of({0, left.first});
    Activity activity("text", left.count);
    for (PassPlanner planner(device.tokens_per_pass * pass_scale); left.count > 0;) {
      for (const Slice& planned : planner.plan(left.of(sequences))) {
        throw_if_stop_requested();
        const Slice pass{left.first, planned.count};
        try {
          rows.narrow(0, row, rows_of(pass)).copy_(run_pass(weights, pass, device));
        } catch (const c10::OutOfMemoryError&) {
          planner.shrink_below(pass.of(sequences));
          break;
        }
        activity.advance(pass.count);
        row += rows_of(pass);
        left = {left.first + pass.count, left.count - pass.count};
      }
    }
  }

  Matrix run(const at::Tensor& weights, const Compute& compute) const {
    const at::AutoDispatchBelowADInplaceOrView without_autograd;
    const nn::Device& device = compute.device;
    Team& team = *compute.team;
    const at::Tensor rows = at::zeros({rows_of({0, sequences.size()}), columns}, device.fp32());
    const auto precision = nn::ops::Fp32Products::are_wanted() ? at::kFloat : device.precision;
    nn::Mixed working = nn::Mixed::of(weights.to(device.place), precision);
    if (compute.int8) working.int8 = std::make_shared<nn::Int8Weights>();
    fill(rows, working, cut_by_tokens(sequences, team.size())[team.rank()], device);
    team.meet(0, false);
    team.start(rows);
    team.finish();

    const at::Tensor host = rows.cpu();
    if (!host.isfinite().all().item<bool>())
      throw Diverged("the model's output is NaN or infinite");
    return nn::to_matrix(host);
  }
};

}  // namespace

Matrix predict_logits(const nn::Model& model, const at::Tensor& weights,
                      std::span<const Tokens> sequences, const Compute& compute,
                      std::span<const std::uint64_t> noise_seeds) {
  return Inference{
      std::bind_front(&nn::Model::logits, &model), model.columns(), sequences, model.pass_scale(),
      std::bind_front(&nn::Model::rows, &model),   noise_seeds}
      .run(weights, compute);
}

Matrix sample_logits(const nn::Model& model, const at::Tensor& weights,
                     std::span<const Tokens> sequences, const Compute& compute,
                     std::span<const std::uint64_t> seeds) {
  const auto sample = [&](const nn::Mixed& mixed, const nn::Batch& batch) {
    return model.sampled_logits(mixed, batch, seeds);
  };
  return Inference{sample, model.columns() * std::ssize(seeds), sequences, model.pass_scale(),
                   std::bind_front(&nn::Model::rows, &model)}
      .run(weights, compute);
}

Matrix embed(const nn::Model& model, const at::Tensor& weights, std::span<const Tokens> sequences,
             const Compute& compute) {
  return Inference{std::bind_front(&nn::Model::embed, &model), model.embedding_width(), sequences,
                   model.pass_scale()}
      .run(weights, compute);
}

Matrix head_features(const nn::LinearHeadModel& model, const at::Tensor& weights,
                     std::span<const Tokens> sequences, const Compute& compute) {
  return Inference{std::bind_front(&nn::LinearHeadModel::features, &model), model.config().width,
                   sequences, model.pass_scale(), std::bind_front(&nn::Model::rows, &model)}
      .run(weights, compute);
}

Matrix embed(const nn::SentenceEncoder& model, const at::Tensor& weights,
             std::span<const Tokens> sequences, const Compute& compute) {
  return Inference{std::bind_front(&nn::SentenceEncoder::embed, &model), model.layout().row_width(),
                   sequences}
      .run(weights, compute);
}

}  // namespace domsweep::train
