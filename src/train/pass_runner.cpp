#include "domsweep/train/pass_runner.hpp"

#include <ATen/ops/zeros.h>

namespace domsweep::train {

PassRunner::PassRunner(const nn::Model& model, nn::Buffers buffers, nn::Device device)
    : model_(model), buffers_(std::move(buffers)), device_(std::move(device)) {
  forget();
}

void PassRunner::forget() {
  recordings_.clear();
  recorder_ = nn::ops::on(buffers_.weights).make_recorder();
}

/// Fillers keep rows of zeros, and so add nothing to the loss or the gradients.
at::Tensor PassRunner::make_targets(const Pass& pass, const nn::BatchShape& shape) const {
  const at::Tensor targets = at::zeros({model_.rows(shape), model_.columns()});
  auto* next = targets.data_ptr<float>();
  for (const std::span<const float> target : pass.targets)
    next = std::ranges::copy(target, next).out;
  return targets.mul_(pass.example_weight);
}

void PassRunner::run(const Pass& pass, const nn::OnFinal& on_final) {
  const bool replayable = recorder_ && !on_final;
  const nn::BatchShape exact = nn::BatchShape::of(pass.sequences);
  const nn::BatchShape shape = replayable ? exact.bucket() : exact;
  const at::Tensor packed = nn::Batch::pack(pass.sequences, shape, pass.noise_seeds);
  const at::Tensor targets = make_targets(pass, shape);
  nn::ops::on(buffers_.weights).seed_noise(pass.noise_seeds.front());

  const auto known = replayable ? recordings_.find(shape) : recordings_.end();
  if (known == recordings_.end()) {
    const Recording fresh{.packed = device_.upload(packed), .targets = device_.upload(targets)};
    model_.add_gradients(buffers_, {fresh.packed, shape}, fresh.targets, on_final);
    if (replayable) recordings_[shape] = fresh;
    return;
  }

  Recording& recording = known->second;
  recording.packed.copy_(device_.staged(packed), /*non_blocking=*/true);
  recording.targets.copy_(device_.staged(targets), /*non_blocking=*/true);
  if (!recording.replay) {
    recording.replay = recorder_->record([this, &recording, shape] {
      model_.add_gradients(buffers_, {recording.packed, shape}, recording.targets, {});
    });
  }
  recording.replay();
}

}  // namespace domsweep::train
