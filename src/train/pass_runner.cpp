#include "domsweep/train/pass_runner.hpp"

#include <ATen/ops/zeros.h>

#include "domsweep/core/error.hpp"

namespace domsweep::train {

PassRunner::PassRunner(const nn::Model& model, const at::Tensor& weights, nn::Device device)
    : model_(model),
      buffers_{.weights = nn::Mixed::of(weights, device.precision),
               .gradients = nn::zeroed_buffer(weights.size(0) + 1, device.place,
                                              model.vocabulary() * model.layout().row_width())},
      device_(std::move(device)),
      recorder_(nn::ops::on(weights).make_recorder()) {}

void PassRunner::restart(const at::Tensor& weights) {
  buffers_.weights.fp32.copy_(weights);
  buffers_.weights.refresh();
  buffers_.gradients.zero_();
  if (!recorder_) recorder_ = nn::ops::on(weights).make_recorder();
}

bool PassRunner::give_up_recording() {
  if (!std::exchange(has_tried_to_record_, false)) return false;
  recordings_.clear();
  recorder_.reset();
  return true;
}

/// Fillers keep rows of zeros, and so add nothing to the loss or the gradients.
at::Tensor PassRunner::make_targets(const Pass& pass, const nn::BatchShape& shape) const {
  const at::Tensor targets = at::zeros({model_.rows(shape), model_.columns()});
  auto* next = targets.data_ptr<float>();
  for (const std::span<const float> target : pass.targets)
    next = std::ranges::copy(target, next).out;
  return targets.mul_(pass.example_weight);
}

std::function<void()> PassRunner::record(const std::function<void()>& work) {
  has_tried_to_record_ = true;
  try {
    return recorder_->record(work);
  } catch (const c10::OutOfMemoryError&) {
    throw;
  } catch (const std::exception& error) {
    throw DeviceFault(
        "a CUDA graph could not be recorded: {}. If that happens again, set train.cuda_graphs = "
        "false",
        first_line(error));
  }
}

void PassRunner::run(const Pass& pass, const nn::OnFinal& on_final) {
  const bool replayable = recorder_ && !on_final;
  const nn::BatchShape exact = nn::BatchShape::of(pass.sequences);
  const nn::BatchShape shape = replayable ? exact.bucket() : exact;
  const at::Tensor packed = nn::Batch::pack(pass.sequences, shape, pass.noise_seeds);
  const at::Tensor targets = make_targets(pass, shape);
  nn::Buffers buffers = buffers_;
  buffers.overwrite_matrices = pass.is_first && device_.gpu;

  const std::pair key(shape, pass.is_first);
  const auto known = replayable ? recordings_.find(key) : recordings_.end();
  if (known == recordings_.end()) {
    const Recording fresh{.packed = device_.upload(packed), .targets = device_.upload(targets)};
    model_.add_gradients(buffers, {fresh.packed, shape}, fresh.targets, on_final);
    if (replayable) recordings_[key] = fresh;
    return;
  }

  Recording& recording = known->second;
  recording.packed.copy_(device_.staged(packed), /*non_blocking=*/true);
  recording.targets.copy_(device_.staged(targets), /*non_blocking=*/true);
  if (!recording.replay) {
    recording.replay = record([this, buffers, &recording, shape] {
      model_.add_gradients(buffers, {recording.packed, shape}, recording.targets, {});
    });
  }
  recording.replay();
}

std::shared_ptr<PassRunner> KeptRunners::take(const nn::Model& model, const at::Tensor& weights,
                                              const nn::Device& device) {
  std::shared_ptr<PassRunner>& runner = runners_.at(nn::Gpu::current_stream());
  if (&model != model_.get() || runner.use_count() > 1) return nullptr;
  if (runner) {
    runner->restart(weights);
  } else {
    runner = std::make_shared<PassRunner>(model, weights.clone(), device);
  }
  return runner;
}

}  // namespace domsweep::train
