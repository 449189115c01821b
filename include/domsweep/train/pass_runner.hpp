#pragma once

#include <map>

#include "domsweep/nn/device.hpp"
#include "domsweep/nn/model.hpp"

namespace domsweep::train {

/// Runs forward and backward passes into one set of buffers. Where the device can record work,
/// each pass is rounded up to a bucket, and a bucket is recorded when it comes up a second time.
class PassRunner {
 public:
  struct Pass {
    std::span<const Tokens> sequences;
    std::span<const std::uint64_t> noise_seeds;
    std::span<const std::span<const float>> targets;
    float example_weight;
  };

  PassRunner(const nn::Model& model, nn::Buffers buffers, nn::Device device);

  /// A pass that must report its progress to `on_final` is never replayed.
  void run(const Pass& pass, const nn::OnFinal& on_final);

  /// Frees the recordings' memory.
  void forget();

 private:
  /// A recording reads its inputs from where they lay when it was made.
  struct Recording {
    at::Tensor packed;
    at::Tensor targets;
    std::function<void()> replay;
  };

  at::Tensor make_targets(const Pass& pass, const nn::BatchShape& shape) const;

  const nn::Model& model_;
  nn::Buffers buffers_;
  nn::Device device_;
  std::unique_ptr<nn::ops::Recorder> recorder_;
  std::map<nn::BatchShape, Recording> recordings_;
};

}  // namespace domsweep::train
