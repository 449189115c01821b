#pragma once

#include "jobs/learn/starting_weights.hpp"
#include "jobs/problems/problem.hpp"

namespace domsweep::jobs {

/// A model under its task's head, as it is before training.
class TaskModel {
 public:
  /// The files and the corpus must outlive it.
  TaskModel(const TextModel& files, const config::Study& study, const data::Corpus& corpus);

  const config::TaskKind& task() const { return kind_.task; }
  const Problem& problem() const { return *problem_; }
  const std::shared_ptr<const nn::Model>& network() const { return network_; }

  at::Tensor initial_weights(std::uint64_t seed, const nn::Device& device) const {
    return starting_weights_.get(files_, network_->layout(), seed, device);
  }

  /// The place of this metric among the problem's scores.
  std::size_t metric_number(const std::string& metric) const;
  double score(const RowList& rows, Predictions predictions, const std::string& metric) const {
    return problem_->score(rows, predictions)[metric_number(metric)];
  }

  const Digest& key() const { return key_; }

 private:
  const TextModel& files_;
  const ProblemKind& kind_;
  std::unique_ptr<Problem> problem_;
  std::shared_ptr<const nn::Model> network_;
  StartingWeights starting_weights_;
  Digest key_;
};

/// Rows that are scored again and again, and so are encoded once.
class ValidationSet : public LabelledRows {
 public:
  ValidationSet(const TaskModel& model, const LabelledRows& rows)
      : LabelledRows(rows), encoded_(model.problem().encode(rows.texts().inputs())) {}

  const Encoded& encoded() const { return *encoded_; }

 private:
  std::shared_ptr<const Encoded> encoded_;
};

}  // namespace domsweep::jobs
