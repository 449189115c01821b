#pragma once

#include <optional>
#include <vector>

#include "jobs/inputs/row_set.hpp"
#include "jobs/learn/learner.hpp"
#include "jobs/learn/sentence_model.hpp"
#include "jobs/operations/operation.hpp"

namespace domsweep::jobs {

/// A domain as a model sees it. Tasks tokenize their own rows, so only the counts are kept.
struct Lengths {
  double flops_per_row = 0;  ///< Of a forward pass.
  std::size_t truncated_rows = 0;
  std::size_t split_rows = 0;
};

/// What a job's planner makes operations from. Every rank holds the same, and it must outlive their
/// graph.
struct Materials {
  Materials(config::Study settings, data::Corpus data, std::vector<Target> job_targets,
            Models opened, train::Compute where = {}, int rank_threads = 1);
  Materials(const Materials&) = delete;
  Materials& operator=(const Materials&) = delete;

  config::Study study;
  data::Corpus corpus;
  std::vector<Target> targets;
  Models models;
  TaskModel task_model;
  const Problem* problem = &task_model.problem();
  std::vector<Lengths> task_lengths;      ///< By domain.
  std::vector<Lengths> sentence_lengths;  ///< Empty without a sentence model.
  train::Compute compute;
  int threads = 1;
  std::size_t workers = 1;  ///< That run tasks side by side. No result depends on it.

  StartingWeights sentence_weights;

  Learner learner(const config::Setting& setting, std::size_t seed) const;
  SentenceModel sentence_model() const;

  template <class Operation>
  Planned<Operation> add(sweep::TaskGraph& graph, Operation operation, Listing listing) const {
    return add_operation(graph, std::move(operation), std::move(listing), {compute, threads});
  }

  std::string_view precision() const { return compute.device.arithmetic; }
  const std::string& domain_name(const RowSet& set) const {
    return corpus.domains[set.domain].name;
  }

  /// Of the task model's forward pass.
  double flops(std::size_t domain, std::size_t rows) const {
    return task_lengths[domain].flops_per_row * static_cast<double>(rows);
  }
  double flops(const RowSet& set) const { return flops(set.domain, set.size()); }

  /// The least change that a test score can show.
  double score_grain() const { return 100 / static_cast<double>(study.split.test); }

  double score(const RowList& rows, Predictions predictions) const {
    return task_model.score(rows, predictions, study.metric);
  }

 private:
  std::optional<ValidationSet> model_selection_;  ///< If training stops early.
};

/// Some thousands at a time, so that their tokens take little memory.
std::vector<RowList> in_chunks(const data::Domain& domain);

}  // namespace domsweep::jobs
