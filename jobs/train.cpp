// The final model, from the target's rows and all that have been labelled since.

#include "domsweep/core/wording.hpp"
#include "jobs/job.hpp"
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

void require_trainable(const config::Study& study, const Target& target) {
  if (nn::find_small_kind(study.model.name) != nullptr)
    throw InputError("transformers could not load {}; choose another model.name", study.model.name);
  if (target.dev.size() == 0 && study.train.settings.size() > 1)
    throw InputError("choosing among hyperparameters needs dev rows; raise select.holdout");
}

class TrainPlan final : public Plan {
 public:
  explicit TrainPlan(const Materials& materials) : materials_(materials) {
    for (const config::Setting& setting : materials.study.train.settings) {
      const Planned<FineTune> model = add_final_model(graph, materials, target().labelled, setting,
                                                      materials.study.seeds.front());
      candidates_.push_back(
          {setting, model, add_predictions(graph, materials, model, target().dev)});
    }
  }

  Reduction reduce(const store::Store& store) const override {
    Reduction reduction;
    reduction.deliver = [](const Output&) { return "No new model was saved."; };
    Table scores({"learning_rate", "epochs", "gradient_accumulation", "dev"});
    std::optional<Scored> best;
    for (const auto& [setting, model, on_dev] : candidates_) {
      const auto result = find_result(store, graph, on_dev);
      if (!result) return reduction;
      if (const auto none = result->no_answer()) {
        reduction.diverged.push_back(
            {fmt::format("train at learning rate {}", setting.learning_rate), none->reason});
        continue;
      }
      const auto& predictions = result->predictions();
      const double dev =
          predictions.empty() ? blank : materials_.score(target().dev.list(), predictions);
      scores.add({setting.learning_rate, whole(setting.epochs),
                  whole(setting.gradient_accumulation), rounded(dev)});
      if (!best || dev > best->dev) best = {model, dev, predictions};
    }
    if (!best) return reduction;
    reduction.rows = scores;
    describe(*best, reduction);
    reduction.deliver = [this, chosen = *best](const Output& output) {
      return save(chosen, output);
    };
    return reduction;
  }

 private:
  struct Candidate {
    config::Setting setting;
    Planned<FineTune> model;
    Planned<Predict> on_dev;
  };

  struct Scored {
    Planned<FineTune> model;
    double dev;
    store::Integers predictions;
  };

  const Target& target() const { return materials_.targets.front(); }

  void describe(const Scored& best, Reduction& reduction) const {
    reduction.findings = {
        fmt::format("The model is trained on {} of {} and {} labelled since.",
                    count_of(target().train.size(), "row"), target().name,
                    with_commas(target().labelled.size() - target().train.size()))};
    if (best.predictions.empty()) return;
    reduction.findings.push_back(fmt::format("Its {} is {:.1f}% on the {} held back.",
                                             materials_.study.metric, best.dev,
                                             count_of(target().dev.size(), "row")));
    if (reduction.rows.rows().size() > 1)
      reduction.caveats.emplace_back(
          "The hyperparameters were chosen on those rows, which flatters the score.");
    if (materials_.problem->has_collapsed(target().dev.list(), best.predictions))
      reduction.caveats.emplace_back(
          "The model has collapsed: it gives all rows held back one class.");
  }

  const std::string& spelled_label(const data::Row& row) const {
    if (materials_.study.task.has_one_class_a_row())
      return materials_.corpus.spellings[row.class_number];
    return row.passage ? row.answers.front() : row.label;
  }

  Table list_predictions(const Scored& chosen) const {
    const bool of_questions = materials_.study.task.of_questions();
    Table table(of_questions
                    ? std::vector<std::string>{"id", "text", "context", "answer", "prediction"}
                    : std::vector<std::string>{"id", "text", "label", "prediction"});
    const RowList rows = target().dev.list();
    const auto predictions = materials_.problem->by_row(rows, chosen.predictions);
    for (const data::Row* row : rows) {
      Table::Row cells{row->code(), row->text};
      if (of_questions) cells.emplace_back(*row->passage);
      cells.emplace_back(spelled_label(*row));
      cells.emplace_back(materials_.problem->spell(Input(row), predictions[table.rows().size()]));
      table.add(std::move(cells));
    }
    return with_own_columns(table, rows);
  }

  std::string save(const Scored& chosen, const Output& output) const {
    const auto model = find_result(output.store(), graph, chosen.model);
    if (!model) throw Error("the model's weights are missing or damaged; run the job again");
    output.write_folder("model", model_folder(materials_, model->weights()));
    output.write_file("predictions.csv", list_predictions(chosen).to_csv());
    return fmt::format("transformers can load it from {}", (output.folder() / "model").string());
  }

  const Materials& materials_;
  std::vector<Candidate> candidates_;
};

}  // namespace

const Job& train_job() {
  static const Job job{.name = "train",
                       .purpose = "Train on all labelled rows, and save the model for transformers",
                       .unit = "model",
                       .use = config::Use::selection,
                       .needs_fp32 = true,  // So that its predictions are those of transformers.
                       .scope = train_scope,
                       .require_pool = require_trainable,
                       .plan = make_plan<TrainPlan>};
  return job;
}

}  // namespace domsweep::jobs
