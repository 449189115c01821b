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
  std::optional<ImportedEmbeddings> imported_embeddings;

  /// Empty unless each row has one class, and their names say something.
  std::vector<data::Row> name_rows;
  LabelledRows class_names;

  Learner learner(const config::Setting& setting, std::size_t seed) const;
  SentenceModel sentence_model() const;

  /// For embedding or scoring a pool with this model, if the study asks and the device has int8.
  std::optional<Int8> int8_for(const TextModel& model) const;

  /// Read when first asked for, as only a grid needs them. Throws InputError.
  const ImportedRanking& imported_ranking(const std::string& name) const;

  /// How far the auto recipe and probes even out the classes. It suits the study's metric.
  double class_balance() const;

  /// In cross-validation, a class's name must not stand in for its only row: without that row, the
  /// class would be unknown. Unless the config lists it.
  std::size_t fewest_rows_of_a_known_class() const {
    return class_names.size() > 0 && study.labels.empty() ? 2 : 0;
  }

  template <class Operation>
  Planned<Operation> add(sweep::TaskGraph& graph, Operation operation, Listing listing) const {
    return add_operation(graph, std::move(operation), std::move(listing), {compute, threads});
  }

  std::string_view precision() const { return compute.device.arithmetic; }
  const std::string& domain_name(const RowSet& set) const {
    return corpus.domains[set.domain].name;
  }

  /// Its label, tags or first answer, spelt as a prediction is.
  std::string spelled_label(const data::Row& row) const;

  /// Of the task model's forward pass.
  double flops(std::size_t domain, std::size_t rows) const {
    return task_lengths[domain].flops_per_row * static_cast<double>(rows);
  }
  double flops(const RowSet& set) const { return flops(set.domain, set.size()); }

  double weight_bytes() const {
    return static_cast<double>(task_model.network()->layout().size()) * sizeof(float);
  }

  /// The least change that a test score can show.
  double score_grain() const { return 100 / static_cast<double>(study.split.test); }

  double score(const RowList& rows, Predictions predictions) const {
    return task_model.score(rows, predictions, study.metric);
  }

 private:
  std::optional<ValidationSet> model_selection_;  ///< If training stops early.
  mutable std::map<std::string, ImportedRanking> imported_rankings_;
};

/// The stored size of an id and `numbers` floats for each row.
inline double bytes_of_vectors(const RowSet& rows, std::size_t numbers) {
  return static_cast<double>(rows.size() * (sizeof(std::int64_t) + (numbers * sizeof(float))));
}

/// Some thousands at a time, so that their tokens take little memory.
std::vector<RowList> in_chunks(const data::Domain& domain);

}  // namespace domsweep::jobs
