#pragma once

#include <mutex>

#include "domsweep/nn/device.hpp"
#include "jobs/inputs/models.hpp"

namespace domsweep::jobs {

/// One model's initial weights, for task after task. A GPU keeps a copy, since reading and
/// uploading the checkpoint takes as long as a short trial. A CPU reads it each time, so that a
/// node's ranks share the file's pages.
class StartingWeights {
 public:
  /// The caller may change them.
  at::Tensor get(const TextModel& model, const nn::Layout& layout, std::uint64_t seed,
                 const nn::Device& device) const {
    if (!device.gpu) return model.initial_weights(layout, seed);
    std::unique_lock lock(mutex_);
    if (!kept_.defined()) kept_ = model.initial_weights(layout, seed).to(device.place);
    lock.unlock();
    at::Tensor weights = kept_.clone();
    nn::redraw_fresh_weights(weights, layout, model.checkpoint ? &*model.checkpoint : nullptr,
                             seed);
    return weights;
  }

 private:
  mutable std::mutex mutex_;
  mutable at::Tensor kept_;
};

}  // namespace domsweep::jobs
