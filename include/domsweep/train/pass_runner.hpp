#pragma once

#include <map>

#include "domsweep/nn/gpu.hpp"
#include "domsweep/nn/model.hpp"

namespace domsweep::train {

/// Runs forward and backward passes into its buffers. With CUDA graphs, each pass's shape is
/// rounded up to a bucket, and a bucket is recorded the second time it comes up.
class PassRunner {
 public:
  struct Pass {
    std::span<const Tokens> sequences;
    std::span<const std::uint64_t> noise_seeds;
    std::span<const std::span<const float>> targets;
    float example_weight;
    bool is_first = false;  ///< Of its step.
  };

  /// The fp32 weights must be on the device, and are trained in place.
  PassRunner(const nn::Model& model, const at::Tensor& weights, nn::Device device);

  const nn::Buffers& buffers() const { return buffers_; }

  /// Starts another trial from a copy of these weights. The recordings still hold.
  void restart(const at::Tensor& weights);

  /// A pass that must report its progress to `on_final` is never replayed. Throws DeviceFault if
  /// recording fails for any cause but memory.
  void run(const Pass& pass, const nn::OnFinal& on_final);

  /// If it has tried to record, frees that memory and records no more in this trial.
  bool give_up_recording();

 private:
  /// A recording reads its inputs from fixed addresses, so they are kept with it.
  struct Recording {
    at::Tensor packed;
    at::Tensor targets;
    std::function<void()> replay;
  };

  at::Tensor make_targets(const Pass& pass, const nn::BatchShape& shape) const;
  std::function<void()> record(const std::function<void()>& work);

  const nn::Model& model_;
  nn::Buffers buffers_;
  nn::Device device_;
  std::unique_ptr<nn::ops::Recorder> recorder_;
  bool has_tried_to_record_ = false;
  std::map<std::pair<nn::BatchShape, bool>, Recording> recordings_;  ///< And by `is_first`.
};

/// One model's runners on a GPU, one a stream, kept with their buffers and recordings from trial to
/// trial.
class KeptRunners {
 public:
  explicit KeptRunners(std::shared_ptr<const nn::Model> model) : model_(std::move(model)) {}

  /// This thread's, restarted. Null for another model, or while a trial still holds it.
  std::shared_ptr<PassRunner> take(const nn::Model& model, const at::Tensor& weights,
                                   const nn::Device& device);

 private:
  std::shared_ptr<const nn::Model> model_;
  std::array<std::shared_ptr<PassRunner>, nn::Gpu::most_streams> runners_;
};

}  // namespace domsweep::train
