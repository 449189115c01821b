#include "domsweep/acquire/uncertainty.hpp"
#include "domsweep/stats/metrics.hpp"
#include "jobs/problems/whole_rows.hpp"

namespace domsweep::jobs {
namespace {

class EncodedClasses final : public EncodedWhole {
 public:
  EncodedClasses(std::span<const Input> rows, const TextModel& model, std::size_t classes)
      : EncodedWhole(rows, model), classes_(classes) {}

  Targets gold_targets(const RowList& rows) const override {
    Targets targets(rows.size(), std::vector<float>(classes_));
    for (std::size_t row = 0; row < rows.size(); ++row) targets[row][rows[row]->class_number] = 1;
    return targets;
  }

  Targets soft_targets(const Matrix& logits) const override {
    Targets targets;
    for (std::size_t row = 0; row < logits.rows(); ++row) {
      softmax(targets.emplace_back(logits.row(row).begin(), logits.row(row).end()), 0, 1, 1);
    }
    return targets;
  }

  std::vector<Reading> read(const Matrix& logits) const override {
    std::vector<Reading> readings;
    for (std::vector<float>& probabilities : soft_targets(logits)) {
      const acquire::Softmax classes = over_classes(logits.row(readings.size()));
      readings.push_back({{classes.best()}, classes.uncertainty(), std::move(probabilities)});
    }
    return readings;
  }

  std::vector<Prediction> predict(const Matrix& logits) const override {
    std::vector<Prediction> predictions(logits.rows());
    for (std::size_t row = 0; row < logits.rows(); ++row)
      predictions[row] = likeliest(logits.row(row));
    return predictions;
  }

 private:
  std::size_t classes_;
};

class Classification final : public WholeRowProblem {
 public:
  using WholeRowProblem::WholeRowProblem;

  std::unique_ptr<Encoded> encode(std::span<const Input> rows) const override {
    return std::make_unique<EncodedClasses>(rows, model_, labels_.size());
  }
  Digest digest() const override {
    return digest_of(pools_by_mean_ ? "mean classification" : "classification", labels_.size());
  }

  std::vector<double> score(const RowList& rows, Predictions predictions) const override {
    return stats::classification_scores(classes_of(rows), predictions);
  }

  std::vector<stats::ClassCounts> count_by_class(const RowList& rows,
                                                 Predictions predictions) const override {
    return stats::count_by_class(classes_of(rows), predictions);
  }

  bool is_right(const data::Row& row, Predictions own) const override {
    return own.front() == row.class_number;
  }
  bool has_collapsed(const RowList& rows, Predictions predictions) const override {
    return stats::has_collapsed(classes_of(rows), predictions);
  }
  std::string spell(const Input& /*row*/, Predictions own) const override {
    return labels_[own.front()];
  }
};

}  // namespace

ProblemKind classification() {
  ProblemKind kind{.select_method = "herding",
                   .order_methods = {"max-entropy", "bald-vr"},
                   .make = [](const config::Study& study, const data::Corpus& corpus,
                              const TextModel& model) -> std::unique_ptr<Problem> {
                     return std::make_unique<Classification>(study, corpus, model,
                                                             nn::Loss::softmax);
                   }};
  for (const stats::Metric& metric : stats::classification_metrics())
    kind.metrics.push_back(metric.name);
  return kind;
}

ProblemKind images() {
  ProblemKind kind = classification();
  kind.task = {"image", config::TaskKind::Input::image};
  kind.order_methods = {"max-entropy", "bald-mi", "batchbald"};
  return kind;
}

}  // namespace domsweep::jobs
