#pragma once

#include <functional>
#include <string>
#include <vector>

#include "domsweep/nn/encoder_config.hpp"
#include "domsweep/nn/model.hpp"
#include "domsweep/train/team.hpp"

namespace domsweep::train {

/// What a GPU is checked with.
struct CheckedModel {
  nn::EncoderConfig config;
  std::function<std::unique_ptr<nn::Model>(const nn::EncoderConfig&)> with_head;
};

struct CheckedGpu {
  nn::Device device;                  ///< Open, with only the fast paths that passed.
  std::vector<std::string> warnings;  ///< One for each that failed.
  double share_of_tolerance = 0;      ///< Of the value that was furthest from the CPU's.
};

/// Trains a small copy of the model for three steps, eagerly, captured and replayed, with dropout
/// off and on, on two streams at once. Its logits (in fp32 too), losses, gradients and updates must
/// be those of the device that `open_cpu` opens. Throws DeviceFault unless they are, with some fast
/// paths left out if need be; and InputError if the model itself is too wide for a GPU.
CheckedGpu check_gpu(const nn::Device& device, const CheckedModel& model,
                     const std::function<nn::Device()>& open_cpu);

/// Collective. Sums one bucket of known values, and throws DeviceFault on a wrong result. NCCL
/// takes its memory at the first sum, so this belongs before any trial.
void check_sums(const Compute& compute);

}  // namespace domsweep::train
