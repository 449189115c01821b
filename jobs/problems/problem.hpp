#pragma once

#include <array>
#include <deque>
#include <memory>

#include "domsweep/acquire/uncertainty.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/matrix.hpp"
#include "domsweep/nn/model.hpp"
#include "domsweep/stats/metrics.hpp"
#include "jobs/inputs/keyed_rows.hpp"
#include "jobs/inputs/models.hpp"

/// All that differs between the tasks.
namespace domsweep::jobs {

/// A class's number, a word's tag, whether a label applies, or a range of the passage's bytes as
/// begin x 2^32 + end.
using Prediction = std::int64_t;

/// Of one row, or of several end to end.
using Predictions = std::span<const Prediction>;

/// What a model makes of one row.
struct Reading {
  std::vector<Prediction> predictions;
  acquire::Uncertainty uncertainty{};
  std::vector<float> probabilities;  ///< Of each class, if there are classes.
};

/// Rows as the model's input. A row is one sequence or several.
class Encoded {
 public:
  /// For each sequence, its part of a matrix shaped like the model's logits.
  using Targets = std::vector<std::vector<float>>;

  virtual ~Encoded() = default;

  /// From the labels of the rows that were encoded.
  virtual Targets gold_targets(const RowList& rows) const = 0;
  virtual Targets soft_targets(const Matrix& logits) const = 0;
  virtual std::vector<Reading> read(const Matrix& logits) const = 0;
  virtual std::vector<Prediction> predict(const Matrix& logits) const;

  std::vector<Tokens> sequences;
  std::vector<std::size_t> first_sequences;  ///< By row.
  std::size_t truncated_rows = 0;
  std::size_t split_rows = 0;  ///< Those of several sequences.
};

class Problem {
 public:
  virtual ~Problem() = default;

  /// An encoder of this shape under the task's head.
  virtual std::unique_ptr<nn::Model> make_encoder_model(const nn::EncoderConfig& config) const = 0;
  virtual std::unique_ptr<Encoded> encode(std::span<const Input> rows) const = 0;

  /// A digest of the task's settings, which the model's own digest lacks.
  virtual Digest digest() const = 0;

  /// How many predictions a labelled row takes.
  virtual std::size_t count_predictions(const data::Row& /*row*/) const { return 1; }
  std::vector<Predictions> by_row(const RowList& rows, Predictions all) const;

  /// Percentages, in the order of the task's metrics.
  virtual std::vector<double> score(const RowList& rows, Predictions predictions) const = 0;
  /// Of each class, label or tag. Answers have none.
  virtual std::vector<stats::ClassCounts> count_by_class(const RowList& /*rows*/,
                                                         Predictions /*predictions*/) const {
    return {};
  }
  virtual bool is_right(const data::Row& row, Predictions own) const = 0;
  virtual bool has_collapsed(const RowList& /*rows*/, Predictions /*predictions*/) const {
    return false;
  }

  /// The label, the tags or the answer.
  virtual std::string spell(const Input& row, Predictions own) const = 0;
  /// Equal for predictions that count as the same answer.
  virtual std::string vote(const Input& row, Predictions own) const { return spell(row, own); }

  /// What `truncated_rows` were cut to, as in "128 tokens".
  virtual std::string describe_truncation() const = 0;
};

struct ProblemKind {
  config::TaskKind task;
  std::vector<std::string> metrics;            ///< The first is the default.
  std::string confidence_metric = "accuracy";  ///< What a prediction's confidence stands for.
  /// Calibration weighs the model's own confidence like this many held-back rows.
  double rows_worth_own_confidence = 0;
  std::string select_method;
  std::vector<std::string> order_methods;

  /// The arguments must outlive the problem.
  std::unique_ptr<Problem> (*make)(const config::Study&, const data::Corpus&, const TextModel&);
};

ProblemKind classification();
ProblemKind question_answering();
ProblemKind tagging();
ProblemKind images();
ProblemKind multilabel();

const std::vector<ProblemKind>& problem_kinds();
const ProblemKind& problem_kind(const config::Study& study);

/// In place, over every `stride`th value from `first`, to a sum of `total`.
void softmax(std::span<float> values, std::size_t first, std::size_t stride, double total);

std::vector<Prediction> predictions_in(std::span<const Reading> readings);

/// The argmax; the first, on ties.
Prediction likeliest(std::span<const float> logits);
acquire::Softmax over_classes(std::span<const float> logits);

}  // namespace domsweep::jobs
