#include "jobs/problems/multilabel.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "domsweep/core/json.hpp"
#include "domsweep/data/labels.hpp"
#include "jobs/problems/whole_rows.hpp"

namespace domsweep::jobs {
namespace {

constexpr std::string_view no_label_applies = "none";

std::vector<std::int64_t> classes_in(Predictions own) {
  std::vector<std::int64_t> classes;
  for (std::int64_t each = 0; each < std::ssize(own); ++each) {
    if (own[each] != 0) classes.push_back(each);
  }
  return classes;
}

/// The uncertainty of a softmax over all sets of labels, which factorizes over the labels.
acquire::Uncertainty uncertainty_of_set(std::span<const float> logits) {
  using acquire::confidence_column, acquire::energy_column, acquire::entropy_column,
      acquire::margin_column;
  acquire::Uncertainty set{1, 0, 0, 1};
  for (const float logit : logits) {
    const acquire::Uncertainty own = over_classes(std::array{logit, 0.0F}).uncertainty();
    set[confidence_column] *= own[confidence_column];
    set[entropy_column] += own[entropy_column];
    set[energy_column] += own[energy_column];
    set[margin_column] = std::min(set[margin_column], own[margin_column] / own[confidence_column]);
  }
  set[margin_column] *= set[confidence_column];
  return set;
}

class EncodedLabelSets final : public EncodedWhole {
 public:
  EncodedLabelSets(std::span<const Input> rows, const TextModel& model, std::size_t labels,
                   double threshold)
      : EncodedWhole(rows, model),
        labels_(labels),
        least_logit_(static_cast<float>(logit_of(threshold))) {}

  Targets gold_targets(const RowList& rows) const override {
    Targets targets;
    for (const data::Row* row : rows) targets.push_back(targets_for(row->classes));
    return targets;
  }

  /// The sigmoid loss takes only hard targets, so these are the teacher's decisions.
  Targets soft_targets(const Matrix& logits) const override {
    Targets targets;
    for (const Reading& reading : read(logits))
      targets.push_back(targets_for(classes_in(reading.predictions)));
    return targets;
  }

  std::vector<Reading> read(const Matrix& logits) const override {
    std::vector<Reading> readings(logits.rows());
    for (std::size_t row = 0; row < logits.rows(); ++row) {
      std::vector<float> leads;
      for (const float logit : logits.row(row))
        readings[row].predictions.push_back(leads.emplace_back(logit - least_logit_) > 0 ? 1 : 0);
      readings[row].uncertainty = uncertainty_of_set(leads);
    }
    return readings;
  }

 private:
  /// For the mean loss over the labels, as in transformers.
  std::vector<float> targets_for(std::span<const std::int64_t> classes) const {
    std::vector<float> targets(labels_, -1 / static_cast<float>(labels_));
    for (const std::int64_t each : classes) targets[each] *= -1;
    return targets;
  }

  std::size_t labels_;
  float least_logit_;
};

class Multilabel final : public WholeRowProblem {
 public:
  Multilabel(const config::Study& study, const data::Corpus& corpus, const TextModel& model)
      : WholeRowProblem(study, corpus, model, nn::Loss::sigmoid),
        threshold_(study.model.threshold) {}

  std::unique_ptr<Encoded> encode(std::span<const Input> rows) const override {
    return std::make_unique<EncodedLabelSets>(rows, model_, labels_.size(), threshold_);
  }
  Digest digest() const override {
    return digest_of("multilabel", pools_by_mean_, labels_.size(), threshold_);
  }
  std::size_t count_predictions(const data::Row& /*row*/) const override { return labels_.size(); }

  std::vector<double> score(const RowList& rows, Predictions predictions) const override {
    const std::vector<stats::ClassCounts> counts = count_by_class(rows, predictions);
    double right = 0;
    for (std::size_t row = 0; const Predictions own : by_row(rows, predictions))
      right += is_right(*rows[row++], own) ? 1 : 0;
    return {stats::micro_f1(counts), stats::mean_f1(counts),
            100 * right / static_cast<double>(rows.size())};
  }

  /// Includes labels that the rows have but the model does not know.
  std::vector<stats::ClassCounts> count_by_class(const RowList& rows,
                                                 Predictions predictions) const override {
    const std::size_t known = predictions.size() / rows.size();
    std::vector<stats::ClassCounts> counts(known);
    for (const data::Row* row : rows) {
      for (const std::int64_t each : classes_in(predictions.first(known))) ++counts[each].predicted;
      for (const std::size_t each : row->classes) {
        counts.resize(std::max(counts.size(), each + 1));
        ++counts[each].actual;
        counts[each].correct += each < known && predictions[each] != 0 ? 1 : 0;
      }
      predictions = predictions.subspan(known);
    }
    return counts;
  }

  bool is_right(const data::Row& row, Predictions own) const override {
    return classes_in(own) == row.classes;
  }

  bool has_collapsed(const RowList& rows, Predictions predictions) const override {
    const auto is_as_first = [&](const data::Row* row) {
      return row->classes == rows.front()->classes;
    };
    const Predictions later = predictions.subspan(std::min(labels_.size(), predictions.size()));
    return std::ranges::equal(later, predictions.first(later.size())) &&
           !std::ranges::all_of(rows, is_as_first);
  }

  std::string spell(const Input& /*row*/, Predictions own) const override {
    return spell_label_set(classes_in(own), labels_);
  }

 private:
  double threshold_;
};

}  // namespace

std::string spell_label_set(std::span<const std::int64_t> classes,
                            std::span<const std::string> names) {
  std::vector<std::string> labels;
  for (const std::int64_t each : classes) labels.push_back(names[each]);
  const bool needs_list = std::ranges::any_of(names, [](const std::string& name) {
    return name.find_first_of("|;,#[{") != std::string::npos ||
           data::canonical_label(name) == no_label_applies;
  });
  if (needs_list) return dump_json(Json(labels));
  return labels.empty() ? std::string(no_label_applies) : fmt::to_string(fmt::join(labels, "|"));
}

std::vector<std::string> labels_in_set(std::string_view spelled) {
  if (spelled.starts_with('[')) return Json::parse(spelled);
  std::vector<std::string> labels;
  for (const auto label : std::views::split(spelled == no_label_applies ? "" : spelled, '|'))
    labels.emplace_back(label.begin(), label.end());
  return labels;
}

ProblemKind multilabel() {
  return {.task = {.name = "multilabel", .label = config::TaskKind::Label::any_classes},
          .metrics = {"micro_f1", "macro_f1", "accuracy"},
          .select_method = "herding",
          .order_methods = {"max-entropy"},
          .make = [](const config::Study& study, const data::Corpus& corpus,
                     const TextModel& model) -> std::unique_ptr<Problem> {
            return std::make_unique<Multilabel>(study, corpus, model);
          }};
}

}  // namespace domsweep::jobs
