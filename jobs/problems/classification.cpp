#include "domsweep/acquire/uncertainty.hpp"
#include "domsweep/nn/classifier.hpp"
#include "domsweep/nn/mean_classifier.hpp"
#include "domsweep/stats/metrics.hpp"
#include "jobs/problems/problem.hpp"

namespace domsweep::jobs {
namespace {

text::Encoding as_tokens(const std::string& pixels) {
  text::Encoding encoding{std::vector<TokenId>(pixels.size())};
  std::ranges::transform(pixels, encoding.tokens.begin(),
                         [](unsigned char pixel) { return pixel; });
  return encoding;
}

class EncodedWhole final : public Encoded {
 public:
  EncodedWhole(std::span<const Input> rows, const TextModel& model, std::size_t classes)
      : classes_(classes) {
    for (const Input& row : rows) {
      text::Encoding encoding =
          row.pixels().empty() ? model.encode(row.text()) : as_tokens(row.pixels());
      truncated_rows += encoding.truncated ? 1 : 0;
      first_sequences.push_back(sequences.size());
      sequences.emplace_back(ids_.emplace_back(std::move(encoding.tokens)));
    }
  }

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
  std::deque<std::vector<TokenId>> ids_;
};

class Classification final : public Problem {
 public:
  Classification(const data::Corpus& corpus, const TextModel& model, bool pools_by_mean)
      : model_(model),
        pools_by_mean_(pools_by_mean),
        labels_(corpus.spellings.empty() ? corpus.labels : corpus.spellings) {}

  std::unique_ptr<nn::Model> make_encoder_model(const nn::EncoderConfig& config) const override {
    if (pools_by_mean_) return std::make_unique<nn::MeanClassifier>(config, classes_);
    return std::make_unique<nn::Classifier>(config, classes_);
  }
  std::unique_ptr<Encoded> encode(std::span<const Input> rows) const override {
    return std::make_unique<EncodedWhole>(rows, model_, classes_);
  }
  Digest digest() const override {
    return digest_of(pools_by_mean_ ? "mean classification" : "classification", classes_);
  }

  std::vector<double> score(const RowList& rows, Predictions predictions) const override {
    return stats::classification_scores(classes_of(rows), predictions);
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
  std::string describe_truncation() const override {
    return fmt::format("{} tokens", model_.max_length);
  }

 private:
  const TextModel& model_;
  bool pools_by_mean_;
  const std::vector<std::string>& labels_;
  std::size_t classes_ = labels_.size();
};

}  // namespace

ProblemKind classification() {
  ProblemKind kind{.select_method = "herding",
                   .order_methods = {"max-entropy", "bald-vr"},
                   .make = [](const config::Study& study, const data::Corpus& corpus,
                              const TextModel& model) -> std::unique_ptr<Problem> {
                     return std::make_unique<Classification>(
                         corpus, model, study.train.recipe == config::Recipe::automatic);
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
