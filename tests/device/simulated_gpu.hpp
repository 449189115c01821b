#pragma once

// The GPU's kernels, buckets and replays, run on the CPU, with faults to plant in them.

#include <atomic>

#include "domsweep/nn/gpu.hpp"

namespace domsweep::simulated {

enum class Fault : unsigned char {
  none,
  wrong_gradient,
  wrong_dropout,
  wrong_update,
  wrong_now_and_then,
  wrong_flash_attention,
  wrong_tensor_cores,
  wrong_second_stream,
  wrong_in_fp32,
  stale_replay,  ///< Only a graph's first replay does anything.
  failed_capture,
  no_memory_for_graphs,
  lost_card,      ///< Every kernel fails from then on.
  failed_launch,  ///< One does.
  nan,
};

/// By the enumerator's name.
Fault fault_named(std::string_view name);

struct Settings {
  Fault fault = Fault::none;
  int steps_before_fault = 0;  ///< Adam steps, over all trials.
  int capability = 90;
  std::size_t free_bytes = 1UL << 30;

  /// In fp32 or fp16: whole warps and tensor cores, in place of one thread a block.
  bool whole_warps = false;
};

class Gpu final : public nn::Gpu {
 public:
  explicit Gpu(const Settings& chosen = {});

  Memory memory() const override { return {settings.free_bytes, settings.free_bytes, 0}; }
  std::optional<std::string> fault() const override;

  bool has(Fault kind) const {
    return settings.fault == kind && steps >= settings.steps_before_fault;
  }

  Settings settings;
  mutable std::atomic<int> steps = 0;
  mutable std::atomic<int> recordings = 0;
  mutable std::atomic<int> attentions = 0;  ///< One a layer and pass.

 private:
  std::shared_ptr<const nn::ops::Kernels> make_kernels(at::ScalarType precision,
                                                       const nn::FastPaths& paths) const override;
  void bind_thread(std::size_t /*stream*/) const override {}
};

/// Takes the place of the CPU's own kernels until a device is next opened.
inline nn::Device open_gpu(at::ScalarType precision, const Settings& settings = {}) {
  return std::make_shared<Gpu>(settings)->open(precision);
}

inline const Gpu& gpu_of(const nn::Device& device) { return dynamic_cast<const Gpu&>(*device.gpu); }

}  // namespace domsweep::simulated
