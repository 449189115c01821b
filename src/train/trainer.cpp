#include "domsweep/train/trainer.hpp"

#include <ATen/core/LegacyTypeDispatch.h>

#include <cmath>

#include "domsweep/core/random.hpp"
#include "domsweep/train/bucketed_sum.hpp"

namespace domsweep::train {
namespace {

PassRunner::Pass part_of(const PassRunner::Pass& whole, const Slice& slice) {
  return {slice.of(whole.sequences), slice.of(whole.noise_seeds), slice.of(whole.targets),
          whole.example_weight, slice.first == 0};
}

std::shared_ptr<PassRunner> runner_for(const nn::Model& model, TrainingState& state,
                                       const Compute& compute) {
  state.weights = state.weights.to(compute.device.place);
  const auto kept = compute.kept_runners
                        ? compute.kept_runners->take(model, state.weights, compute.device)
                        : nullptr;
  return kept ? kept : std::make_shared<PassRunner>(model, state.weights, compute.device);
}

}  // namespace

void require_finite(double loss, std::int64_t step) {
  if (std::isfinite(loss)) return;
  throw Diverged(
      "training diverged by step {}: the loss or its gradient is NaN or infinite; lower "
      "train.learning_rate",
      step);
}

Trainer::Trainer(const nn::Model& model, TrainingState& state, const Examples& examples,
                 std::uint64_t seed, Compute compute, double max_gradient_norm)
    : state_(state),
      examples_(examples),
      seed_(seed),
      compute_(std::move(compute)),
      runner_(runner_for(model, state, compute_)),
      adam_(state, runner_->buffers(), model.layout(), model.vocabulary(), compute_.device,
            max_gradient_norm),
      planner_(compute_.device.tokens_per_pass * model.pass_scale()),
      loss_scale_(compute_.device.precision) {
  if (state.steps > 0) adam_.prepare(examples.sequences);  // Any of their words may have moments.
}

bool Trainer::run_share(const PassRunner::Pass& share) {
  BucketedSum sum(runner_->buffers().gradients, compute_);
  const std::vector<Slice> passes = planner_.plan(share.sequences);
  if (passes.empty()) runner_->buffers().gradients.zero_();  // No pass will overwrite them.
  for (const Slice& pass : passes) {
    const bool overlap = &pass == &passes.back() && compute_.team->size() > 1;
    try {
      throw_if_stop_requested();
      runner_->run(part_of(share, pass),
                   overlap ? std::bind_front(&BucketedSum::final_from, &sum) : nn::OnFinal());
    } catch (const c10::OutOfMemoryError&) {
      sum.finish();
      if (!runner_->give_up_recording()) planner_.shrink_below(pass.of(share.sequences));
      return false;
    } catch (...) {
      sum.finish();  // The others are waiting in it, and hear of the trouble when they next meet.
      throw;
    }
  }
  sum.finish();
  return true;
}

at::Tensor Trainer::compute_gradients(std::span<const std::size_t> batch) {
  std::vector<Tokens> sequences;
  std::vector<std::span<const float>> targets;
  std::vector<std::uint64_t> noise_seeds;
  for (const std::size_t example : batch) {
    sequences.push_back(examples_.sequences[example]);
    targets.emplace_back(examples_.targets[example]);
    noise_seeds.push_back(Random("noise", seed_, state_.steps, example).next());
  }
  adam_.prepare(sequences);
  Team& team = *compute_.team;
  const Slice own = cut_by_tokens(sequences, team.size())[team.rank()];
  const auto try_share = [&] {
    const float weight = loss_scale_.value() / static_cast<float>(batch.size());
    return run_share(part_of({sequences, noise_seeds, targets, weight}, own));
  };

  team.meet(state_.steps, false);
  loss_scale_.begin_step();
  const nn::Buffers& buffers = runner_->buffers();
  for (buffers.loss().zero_();; buffers.gradients.zero_()) {
    if (team.meet(state_.steps, !try_share())) continue;
    at::Tensor norm = adam_.gradient_norm();  // The same on all members, who thus agree.
    if (!loss_scale_.back_off(norm)) return norm;
  }
}

at::Tensor Trainer::gradients(std::span<const std::size_t> batch) {
  compute_gradients(batch);
  at::Tensor unscaled = runner_->buffers().gradients.div(loss_scale_.value());
  runner_->buffers().gradients.zero_();
  return unscaled;
}

at::Tensor Trainer::step(std::span<const std::size_t> batch, double learning_rate,
                         double weight_decay) {
  const at::AutoDispatchBelowADInplaceOrView without_autograd;
  const at::Tensor norm = compute_gradients(batch);
  if (weight_decay > 0) adam_.shrink_matrices(1 - (learning_rate * weight_decay));
  adam_.step(learning_rate, norm, loss_scale_.value());
  return norm.mul_(0).add_(runner_->buffers().loss(), 1 / loss_scale_.value());
}

}  // namespace domsweep::train
