// The final model, from the target's rows and all that have been labelled since.

#include "domsweep/core/wording.hpp"
#include "domsweep/stats/calibration.hpp"
#include "jobs/analyses/assessment.hpp"
#include "jobs/job.hpp"
#include "jobs/operations/probing.hpp"
#include "jobs/outputs/model_folder.hpp"
#include "jobs/outputs/output.hpp"
#include "jobs/outputs/own_columns.hpp"
#include "jobs/planning/add_training.hpp"

namespace domsweep::jobs {
namespace {

Scope train_scope(const config::Study& study) {
  return {.written = study.select.written,
          .targets = {study.select.target},
          .work = {.units = 1, .fine_tunes = static_cast<double>(study.train.settings.size())}};
}

void require_trainable(const config::Study& study, const data::Corpus& corpus,
                       const Target& target) {
  target.require_two_classes(corpus);
  if (nn::find_small_kind(study.model.name) != nullptr)
    throw InputError("{} cannot be saved for transformers; choose another model.name",
                     study.model.name);
  if (target.dev.size() == 0 && study.train.settings.size() > 1)
    throw InputError("choosing among hyperparameters needs dev rows; raise select.holdout");
}

class TrainPlan final : public Plan {
 public:
  explicit TrainPlan(const Materials& materials) : materials_(materials) {
    for (const config::Setting& setting : materials.study.train.settings) {
      const Planned<FineTune> model = add_final_model(graph, materials, target().labelled, setting);
      candidates_.push_back(
          {setting, model, add_predictions(graph, materials, model, target().dev)});
    }
    if (candidates_.size() == 1) finish(candidates_.front());
    if (materials.study.train.recipe == config::Recipe::plain ||
        !materials.study.task.has_one_class_a_row())
      return;
    folds_ = materials.add(
        graph,
        CrossValidate{&materials.task_model, std::string(materials.precision()), target().labelled,
                      materials.class_names, materials.class_balance(),
                      materials.fewest_rows_of_a_known_class()},
        {"cross-validate the probe", materials.flops(target().labelled)});
  }

  Choice choose(const store::Store& store) const override {
    Reduction unused;
    const std::optional<std::size_t> best = final_ ? std::nullopt : choose_on_dev(store, unused);
    return best ? Choice{{*best}} : Choice();
  }

  void extend(const Choice& choice) override { finish(candidates_[choice.front().front()]); }

  Reduction reduce(const store::Store& store) const override {
    Reduction reduction;
    reduction.deliver = [](const Output&) { return "No new model was saved."; };
    const std::optional<std::size_t> best = choose_on_dev(store, reduction);
    if (!best || !final_) return reduction;
    const auto folds = folds_ ? find_result(store, graph, *folds_) : std::nullopt;
    const auto on_listed = find_result(store, graph, final_->on_listed);
    const auto calibration =
        final_->calibration ? find_result(store, graph, *final_->calibration) : std::nullopt;
    if (!on_listed || (folds_ && !folds) || (final_->calibration && !calibration)) return reduction;
    if (const auto none = on_listed->no_answer()) {
      reduction.diverged.push_back({graph[final_->model.task].title, none->reason});
      return reduction;
    }

    reduction.findings = {fmt::format("The model is trained on {}.", describe_training_rows())};
    if (const auto& recipe = final_->model->learner.recipe; recipe && recipe->unlabelled) {
      reduction.findings.push_back(
          fmt::format("It also self-trained on its own guesses at {}.",
                      count_of(recipe->unlabelled->size(), "unlabelled row")));
    }
    describe(find_result(store, graph, candidates_[*best].on_dev)->predictions(),
             on_listed->predictions(), folds, reduction);
    double temperature = calibration ? calibration->temperature() : 1;
    if (folds) {
      temperature = stats::calibrating_temperature(folds->logits(), classes_of(own_rows().list()));
      list_doubtful_labels(materials_, folds->logits(), temperature, reduction);
      temperature *= final_->model->learner.recipe->overconfidence();
    }
    reduction.weights = weights_in(graph);
    reduction.deliver = [this, predictions = on_listed->predictions(),
                         temperature](const Output& output) {
      return save(predictions, temperature, output);
    };
    return reduction;
  }

 private:
  struct Candidate {
    config::Setting setting;
    Planned<FineTune> model;
    Planned<Predict> on_dev;
  };

  struct Final {
    Planned<FineTune> model;
    Planned<Predict> on_listed;
    std::optional<Planned<Calibrate>> calibration;
  };

  std::string describe_training_rows() const {
    const std::size_t returned = target().labelled.size() - target().train.size();
    const std::size_t own = final_->model->rows.size() - returned;
    if (own == 0) return count_of(returned, "labelled row");
    return fmt::format("{} of {} and {} labelled since", count_of(own, "row"), target().name,
                       with_commas(returned));
  }

  bool retrains() const { return materials_.study.select.retrains && target().dev.size() > 0; }

  void finish(const Candidate& best) {
    const Planned<FineTune> model =
        retrains() ? add_final_model(graph, materials_,
                                     target().labelled.with(materials_.corpus, target().dev.refs()),
                                     best.setting)
                   : best.model;
    final_ = {model, add_predictions(graph, materials_, model, listed())};
    if (!retrains() || materials_.study.task.has_one_class_a_row()) return;
    const ProblemKind& kind = problem_kind(materials_.study);
    final_->calibration = materials_.add(
        graph,
        Calibrate{best.model, target().dev, kind.confidence_metric, kind.rows_worth_own_confidence},
        {"calibrate on the rows held back", materials_.flops(target().dev)});
  }

  const Target& target() const { return materials_.targets.front(); }

  /// The rows of predictions.csv.
  const RowSet& listed() const {
    if (materials_.study.select.test) return target().test;
    return target().dev.size() > 0 && !retrains() ? target().dev : own_rows();
  }

  /// The target's own, if it has any. Rows that a method chose are harder than its texts will be.
  const RowSet& own_rows() const {
    return target().train.size() > 0 ? target().train : target().labelled;
  }

  /// Empty until all settings are done, or if all diverged.
  std::optional<std::size_t> choose_on_dev(const store::Store& store, Reduction& reduction) const {
    Table scores({"learning_rate", "epochs", "gradient_accumulation", "dev"});
    std::optional<std::size_t> best;
    double best_dev = 0;
    for (const Candidate& candidate : candidates_) {
      const config::Setting& setting = candidate.setting;
      const auto on_dev = find_result(store, graph, candidate.on_dev);
      if (!on_dev) return std::nullopt;
      if (const auto none = on_dev->no_answer()) {
        reduction.diverged.push_back(
            {fmt::format("train at learning rate {}", setting.learning_rate), none->reason});
        continue;
      }
      const RowList& rows = target().dev.list();
      const double dev = rows.empty() ? blank : materials_.score(rows, on_dev->predictions());
      scores.add({setting.learning_rate, whole(setting.epochs),
                  whole(setting.gradient_accumulation), rounded(dev)});
      if (best && dev <= best_dev) continue;
      best = &candidate - candidates_.data();
      best_dev = dev;
    }
    reduction.rows = scores;
    return best;
  }

  void describe(const store::Integers& on_dev, const store::Integers& on_listed,
                const std::optional<CrossValidate::Result>& folds, Reduction& reduction) const {
    using enum HeldOut::Basis;
    if (&listed() == &target().test)
      return assess_model(materials_, {test, listed().list(), on_listed}, reduction);
    if (target().dev.size() > 0) {
      if (reduction.rows.rows().size() > 1)
        reduction.caveats.emplace_back(
            "The hyperparameters were chosen on the rows held back, so the score is optimistic.");
      if (retrains())
        reduction.findings.emplace_back(
            "Its score is that of a first model, trained without the rows held back.");
      return assess_model(materials_, {dev, target().dev.list(), on_dev}, reduction);
    }
    if (!folds || target().train.size() == 0) {
      reduction.caveats.emplace_back(
          "There is no score. To get one, label a random sample of your texts, and give it as "
          "--test.");
      return;
    }
    // Rows that a method chose are no random sample, so they are trained on but never scored.
    HeldOut own{cross_validation, target().train.list()};
    for (std::size_t row = 0; row < own.rows.size(); ++row)
      own.predictions.push_back(likeliest(folds->logits().row(row)));
    assess_model(materials_, own, reduction);
  }

  Table list_predictions(const store::Integers& of_listed) const {
    const bool of_questions = materials_.study.task.of_questions();
    std::vector<std::string> columns{"id", "text"};
    if (of_questions) columns.emplace_back("context");
    if (materials_.corpus.has_pairs()) columns.emplace_back("text_pair");
    columns.insert(columns.end(), {of_questions ? "answer" : "label", "prediction"});
    Table table(columns);
    const RowList& rows = listed().list();
    const auto predictions = materials_.problem->by_row(rows, of_listed);
    for (const data::Row* row : rows) {
      Table::Row cells{row->code(), row->text};
      if (!row->other_text().empty()) cells.emplace_back(std::string(row->other_text()));
      cells.emplace_back(materials_.spelled_label(*row));
      cells.emplace_back(materials_.problem->spell(Input(row), predictions[table.rows().size()]));
      table.add(std::move(cells));
    }
    return with_own_columns(table, rows);
  }

  std::string save(const store::Integers& predictions, double temperature,
                   const Output& output) const {
    const auto model = find_result(output.store(), graph, final_->model);
    if (!model) throw Error("the model's weights are missing or damaged; run the job again");
    output.write_folder("model", model_folder(materials_, model->weights(), temperature));
    output.write_file("predictions.csv", list_predictions(predictions).to_csv());
    return fmt::format("transformers can load the model from {}",
                       (output.folder() / "model").string());
  }

  const Materials& materials_;
  std::vector<Candidate> candidates_;
  std::optional<Final> final_;  ///< Once the best candidate is known.
  std::optional<Planned<CrossValidate>> folds_;
};

}  // namespace

const Job& train_job() {
  static const Job job{.name = "train",
                       .purpose = "Train on all labelled rows, and save the model for transformers",
                       .unit = "model",
                       .use = config::Use::selection,
                       .predicts_in_fp32 = true,  // As transformers will.
                       .scope = train_scope,
                       .require_pool = require_trainable,
                       .plan = make_plan<TrainPlan>};
  return job;
}

}  // namespace domsweep::jobs
