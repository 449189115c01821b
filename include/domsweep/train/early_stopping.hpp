#pragma once

#include <functional>

#include "domsweep/train/fine_tune.hpp"

namespace domsweep::train {

struct EarlyStopping {
  std::size_t patience = 0;       ///< In epochs without a better score.
  std::function<double()> score;  ///< Of the state as it stands, as a percentage.
};

/// Trains at a constant rate, unshuffled and unclipped, and leaves the weights of the first epoch
/// with the best score. After Stopped, the state is of no use.
void train_to_best(const nn::Model& model, TrainingState& state, const Examples& examples,
                   const Schedule& schedule, const EarlyStopping& stopping, std::uint64_t seed,
                   const Compute& compute);

}  // namespace domsweep::train
