#include "domsweep/train/trainer.hpp"

#include <ATen/core/LegacyTypeDispatch.h>

#include <cmath>

#include "domsweep/core/random.hpp"
#include "domsweep/train/bucketed_sum.hpp"

namespace domsweep::train {
namespace {

PassRunner::Pass part_of(const PassRunner::Pass& whole, const Slice& slice) {
  return {slice.of(whole.sequences), slice.of(whole.noise_seeds), slice.of(whole.targets),
          whole.example_weight};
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
      adam_(state, model.layout(), model.vocabulary(), compute_.device, max_gradient_norm),
      planner_(compute_.device.tokens_per_pass * model.pass_scale()),
      runner_(model, adam_.buffers(), compute_.device) {
  if (state.steps > 0) adam_.prepare(examples.sequences);  // Any of their words may have moments.
}

bool Trainer::run_share(const PassRunner::Pass& share) {
  BucketedSum sum(adam_.buffers().gradients, compute_);
  const std::vector<Slice> passes = planner_.plan(share.sequences);
  for (const Slice& pass : passes) {
    const bool overlap = &pass == &passes.back() && compute_.team->size() > 1;
    try {
      throw_if_stop_requested();
      runner_.run(part_of(share, pass),
                  overlap ? std::bind_front(&BucketedSum::final_from, &sum) : nn::OnFinal());
    } catch (const c10::OutOfMemoryError&) {
      sum.finish();
      runner_.forget();
      planner_.shrink_below(pass.of(share.sequences));
      return false;
    } catch (...) {
      sum.finish();  // The others are waiting in it, and hear of the trouble when they next meet.
      throw;
    }
  }
  sum.finish();
  return true;
}

const nn::Buffers& Trainer::add_gradients(std::span<const std::size_t> batch) {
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
  const PassRunner::Pass share =
      part_of({sequences, noise_seeds, targets, 1 / static_cast<float>(batch.size())},
              cut_by_tokens(sequences, team.size())[team.rank()]);

  team.meet(state_.steps, false);
  adam_.buffers().loss().zero_();
  while (team.meet(state_.steps, !run_share(share))) adam_.buffers().gradients.zero_();
  return adam_.buffers();
}

at::Tensor Trainer::step(std::span<const std::size_t> batch, double learning_rate) {
  const at::AutoDispatchBelowADInplaceOrView without_autograd;
  const at::Tensor loss = add_gradients(batch).loss();
  return adam_.step(learning_rate).mul_(0).add_(loss);
}

}  // namespace domsweep::train
