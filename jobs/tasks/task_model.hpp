#pragma once

#include "domsweep/store/record.hpp"
#include "domsweep/train/fine_tune.hpp"
#include "jobs/materials.hpp"

namespace domsweep::jobs {

/// The study's classifier at some point of its training.
class TaskModel {
 public:
  TaskModel(const Materials& materials, std::size_t seed);
  TaskModel(const Materials& materials, const store::Record& record);

  void fine_tune(const train::Examples& examples, const train::Schedule& schedule,
                 std::size_t seed);
  Matrix logits(const RowSet& rows) const;
  double loss() const { return state_.epoch_loss; }

  /// Until training ends, with the optimizer's moments.
  store::Record to_record() const;

  /// On a slow disk. Work that took less is better done again.
  double seconds_to_save() const;

 private:
  const Materials& materials_;
  nn::Classifier classifier_{materials_.task_model.model().config,
                             std::ssize(materials_.corpus.labels)};
  train::TrainingState state_;
};

}  // namespace domsweep::jobs
