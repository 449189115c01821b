#pragma once

#include "domsweep/store/record.hpp"
#include "domsweep/train/fine_tune.hpp"
#include "jobs/inputs/materials.hpp"

namespace domsweep::jobs {

/// Divergence is a result like any other: it is stored, and costs only what needs that model.
store::Record unless_diverged(const std::function<store::Record()>& work);

/// Throws train::Diverged if that is what the record holds.
void require_converged(const store::Record& record);

/// The study's model at some point of its training.
class TaskModel {
 public:
  TaskModel(const Materials& materials, std::size_t seed);
  TaskModel(const Materials& materials, const store::Record& record);

  void fine_tune(const train::Examples& examples, const train::Schedule& schedule,
                 std::size_t seed);

  /// Keeps the weights of the epoch that scores best on these rows.
  void train_to_best(const train::Examples& examples, const train::Schedule& schedule,
                     std::size_t seed, const RowSet& model_selection);

  double loss() const { return state_.epoch_loss; }

  /// With a noise seed per sequence, dropout is on.
  Matrix logits(const Encoded& encoded, std::span<const std::uint64_t> noise_seeds = {}) const;
  Matrix sampled_logits(const Encoded& encoded, std::span<const std::uint64_t> seeds) const;
  std::vector<Reading> read(const RowSet& rows) const;
  store::Integers predict(const RowSet& rows) const;

  double score(const RowSet& rows, const Encoded& encoded) const;

  /// Of each row's first sequence.
  Matrix embed(const RowSet& rows) const;

  /// Until training ends, with the optimizer's moments.
  store::Record to_record() const;

  /// On a slow disk. Work that took less is better done again.
  double seconds_to_save() const;

 private:
  const Materials& materials_;
  const nn::Model& model_ = *materials_.network;
  train::TrainingState state_;
};

}  // namespace domsweep::jobs
