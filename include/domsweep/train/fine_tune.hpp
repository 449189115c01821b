#pragma once

#include <functional>
#include <optional>

#include "domsweep/train/trainer.hpp"

namespace domsweep::train {

struct EarlyStopping {
  std::size_t patience = 0;       ///< In epochs without a better score.
  std::function<double()> score;  ///< Of the state as it stands, as a percentage.
};

struct Schedule {
  double learning_rate = 0;  ///< The peak. It then decays linearly to zero.
  std::size_t epochs = 0;
  std::size_t examples_per_step = 0;
  double warmup = 0;        ///< The share of the steps over which the rate rises from zero.
  double weight_decay = 0;  ///< Decoupled, on the dense layers' matrices.

  /// With this, the rate is constant, the examples are not shuffled and gradients are not clipped.
  /// The weights of the first epoch with the best score are kept.
  std::optional<EarlyStopping> stopping;
};

/// Takes the schedule's remaining steps, shuffling before each epoch. If it throws Stopped, the
/// state is at a step boundary and can be resumed, unless the run uses early stopping.
void fine_tune(const nn::Model& model, TrainingState& state, const Examples& examples,
               const Schedule& schedule, std::uint64_t seed, const Compute& compute);

}  // namespace domsweep::train
