#pragma once

#include "domsweep/store/record.hpp"
#include "domsweep/train/trainer.hpp"
#include "jobs/learn/task_model.hpp"

namespace domsweep::jobs {

/// A task's model at some point of its training, on a device.
struct Predictor {
  static Predictor from_record(const TaskModel& model, const store::Record& record,
                               const train::Compute& compute);

  /// Until training ends, with the optimizer's moments.
  store::Record to_record() const;

  std::unique_ptr<Encoded> encode(const Texts& rows) const {
    return model.problem().encode(rows.inputs());
  }

  /// With a noise seed per sequence, dropout is on.
  Matrix logits(const Encoded& encoded, std::span<const std::uint64_t> noise_seeds = {}) const;
  std::vector<Reading> read(const Texts& rows) const;
  store::Integers predict(const Texts& rows) const;
  double score(const ValidationSet& rows, const std::string& metric) const;

  /// Of each row's first sequence.
  Matrix embed(const Texts& rows) const;

  const TaskModel& model;
  const train::Compute& compute;
  train::TrainingState state;
};

}  // namespace domsweep::jobs
