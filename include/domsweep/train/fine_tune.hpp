#pragma once

#include "domsweep/train/trainer.hpp"

namespace domsweep::train {

struct Schedule {
  double learning_rate = 0;  ///< At the first step. It falls in a line, to zero after the last.
  std::size_t epochs = 0;
  std::size_t examples_per_step = 0;
};

/// Takes the schedule's remaining steps, shuffling before each epoch. After Stopped, the state is
/// that of a step's end.
void fine_tune(const nn::Model& model, TrainingState& state, const Examples& examples,
               const Schedule& schedule, std::uint64_t seed, const Compute& compute);

}  // namespace domsweep::train
