#pragma once

#include <optional>
#include <vector>

#include "domsweep/acquire/method.hpp"
#include "domsweep/train/team.hpp"
#include "jobs/inputs/row_set.hpp"
#include "jobs/inputs/starting_weights.hpp"
#include "jobs/problems/problem.hpp"

namespace domsweep::jobs {

/// A domain as a model sees it. Tasks tokenize their own rows, so only the counts are kept.
struct Lengths {
  double flops_per_row = 0;  ///< Of a forward pass.
  std::size_t truncated_rows = 0;
  std::size_t split_rows = 0;
};

/// What a job's tasks work from. Every rank holds the same, and it must outlive their graph.
struct Materials {
  Materials(config::Study settings, data::Corpus data, std::vector<Target> job_targets,
            Models opened, train::Compute where = {}, int rank_threads = 1);
  Materials(const Materials&) = delete;
  Materials& operator=(const Materials&) = delete;

  config::Study study;
  data::Corpus corpus;
  std::vector<Target> targets;
  Models models;
  std::unique_ptr<Problem> problem;
  std::shared_ptr<const nn::Model> network;  ///< The task model, which holds no weights.
  Digest task_model_digest;
  std::vector<Lengths> task_lengths;      ///< By domain.
  std::vector<Lengths> sentence_lengths;  ///< Empty without a sentence model.
  train::Compute compute;
  int threads = 1;
  std::size_t workers = 1;  ///< That run tasks side by side. No result depends on it.

  StartingWeights task_weights;
  StartingWeights sentence_weights;

  at::Tensor initial_weights(std::uint64_t seed) const {
    return task_weights.get(models.task, network->layout(), seed, compute.device);
  }

  std::string_view precision() const { return compute.device.arithmetic; }
  const std::string& domain_name(const RowSet& set) const {
    return corpus.domains[set.domain].name;
  }
  Rows rows(const RowSet& set) const;

  /// Of the task model's forward pass.
  double flops(std::size_t domain, std::size_t rows) const {
    return task_lengths[domain].flops_per_row * static_cast<double>(rows);
  }
  double flops(const RowSet& set) const { return flops(set.domain, set.size()); }

  /// The least change that a test score can show.
  double score_grain() const { return 100 / static_cast<double>(study.split.test); }

  /// Of a problem's scores, that of the study's metric.
  double by_metric(std::span<const double> scores) const;
  double score(const RowSet& set, std::span<const Prediction> predictions) const {
    return by_metric(problem->score(rows(set), predictions));
  }
};

/// What the sentence encoder reads of a row.
std::string text_to_embed(const data::Row& row, acquire::Embedding part);

/// Some thousands at a time, so that their tokens take little memory.
std::vector<Rows> in_chunks(const data::Domain& domain);

std::vector<std::int64_t> ids_of(const Rows& rows);

}  // namespace domsweep::jobs
