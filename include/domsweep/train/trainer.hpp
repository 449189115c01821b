#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "domsweep/core/error.hpp"
#include "domsweep/nn/classifier.hpp"
#include "domsweep/train/adam.hpp"

namespace domsweep::train {

/// The numbers stopped being finite. The same run would do so again.
class Diverged : public Error {
 public:
  using Error::Error;
};

struct Examples {
  std::vector<Tokens> sequences;
  std::vector<std::int64_t> labels;
};

/// Takes optimizer steps on `weights`, in place. The model and the examples must outlive it.
class Trainer {
 public:
  Trainer(const nn::Classifier& model, const at::Tensor& weights, const Examples& examples,
          std::uint64_t seed);

  /// One step on the mean loss of these examples, which it returns.
  double step(std::span<const std::size_t> batch, double learning_rate);

  /// The first half of `step`.
  double add_gradients(std::span<const std::size_t> batch);
  const at::Tensor& gradients() const { return adam_.buffers().gradients; }

 private:
  const nn::Classifier& model_;
  const Examples& examples_;
  Adam adam_;
  std::uint64_t seed_;
  std::int64_t steps_ = 0;
};

struct Schedule {
  double learning_rate = 0;  ///< At the first step. It falls in a line, to zero after the last.
  std::size_t epochs = 0;
  std::size_t examples_per_step = 0;
};

/// Trains `weights` in place, shuffling before each epoch. Returns the last epoch's mean loss.
double fine_tune(const nn::Classifier& model, const at::Tensor& weights, const Examples& examples,
                 const Schedule& schedule, std::uint64_t seed);

}  // namespace domsweep::train
