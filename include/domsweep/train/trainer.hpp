#pragma once

#include <span>
#include <vector>

#include "domsweep/core/error.hpp"
#include "domsweep/train/adam.hpp"
#include "domsweep/train/loss_scale.hpp"
#include "domsweep/train/pass_runner.hpp"
#include "domsweep/train/passes.hpp"
#include "domsweep/train/team.hpp"

namespace domsweep::train {

/// The numbers stopped being finite. The same run would do so again.
class Diverged : public Error {
 public:
  using Error::Error;
};

/// Throws Diverged if the loss is NaN or infinite.
void require_finite(double loss, std::int64_t step);

struct Examples {
  std::vector<Tokens> sequences;
  std::vector<std::vector<float>> targets;  ///< Each shaped like its sequence's logits.
};

/// Takes optimizer steps, and waits for the device only in fp16. Every member of the team is given
/// the whole batch, works on its share of the tokens, and ends with the same state. The model, the
/// state and the examples must outlive it.
class Trainer {
 public:
  Trainer(const nn::Model& model, TrainingState& state, const Examples& examples,
          std::uint64_t seed, Compute compute, double max_gradient_norm = 1);

  /// Takes one step, and returns the batch's mean loss, or NaN if the gradient is not finite. If it
  /// throws, the state is unchanged.
  at::Tensor step(std::span<const std::size_t> batch, double learning_rate,
                  double weight_decay = 0);

  /// Call before reading the state.
  void settle() { adam_.settle(); }

  /// The batch's flat gradient with the loss appended. No step is taken.
  at::Tensor gradients(std::span<const std::size_t> batch);

 private:
  /// Leaves scaled gradients in the buffers, and returns their norm.
  at::Tensor compute_gradients(std::span<const std::size_t> batch);

  /// False if memory ran out, and another try may need less.
  bool run_share(const PassRunner::Pass& share);

  const TrainingState& state_;
  const Examples& examples_;
  std::uint64_t seed_;
  Compute compute_;
  std::shared_ptr<PassRunner> runner_;
  Adam adam_;
  PassPlanner planner_;
  LossScale loss_scale_;
};

}  // namespace domsweep::train
