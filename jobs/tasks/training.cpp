#include "jobs/tasks/training.hpp"

#include <algorithm>
#include <utility>

#include "domsweep/core/stopwatch.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/tasks/task_model.hpp"

namespace domsweep::jobs {
namespace {

using store::Record;

constexpr sweep::TaskKind model_kind{
    .name = "weights", .version = 1, .shared = true, .scaffolding = true};
constexpr sweep::TaskKind logits_kind{.name = "logits", .version = 1, .shared = true};
constexpr sweep::TaskKind trial_kind{.name = "trial", .version = 1, .shared = true};

/// One way to fine-tune the task model.
struct Recipe {
  Recipe(const Materials& source, const config::Setting& setting, std::size_t trial_seed)
      : materials(&source),
        schedule{
            .learning_rate = setting.learning_rate,
            .epochs = setting.epochs,
            .examples_per_step = source.study.train.batch_size * setting.gradient_accumulation},
        seed(trial_seed) {}

  Digest digest() const {
    return digest_of(materials->task_model.digest(), materials->corpus.labels.size(),
                     schedule.learning_rate, schedule.epochs, schedule.examples_per_step, seed,
                     materials->precision(), materials->study.train.ranks_per_trial);
  }

  double cost(double forward_flops) const {
    return flops_per_forward_flop_in_training * static_cast<double>(schedule.epochs) *
           forward_flops;
  }

  train::Examples examples(const RowSet& rows) const {
    return {materials->task_model.tokens(rows), rows.classes};
  }

  /// Trains on from whatever was saved, and returns `use(model)`. A stop in either saves the work.
  Record fit(const train::Examples& examples, sweep::Saved saved, const auto& use) const {
    const Stopwatch working;
    TaskModel model = saved ? TaskModel(*materials, *saved) : TaskModel(*materials, seed);
    saved.reset();
    try {
      model.fine_tune(examples, schedule, seed);
      return use(model);
    } catch (const Stopped&) {
      if (materials->compute.team->rank() > 0 || working.seconds() < model.seconds_to_save()) throw;
      throw sweep::Suspended(model.to_record());
    }
  }

  const Materials* materials;
  train::Schedule schedule;
  std::size_t seed;
};

Record run_trial(const Recipe& recipe, const Target& target, const Acquisition& acquisition,
                 sweep::Inputs inputs, sweep::Saved saved) {
  if (acquisition.ranking && inputs[0]->contains("undefined")) return *inputs[0];
  const Materials& materials = *recipe.materials;
  train::Examples examples = recipe.examples(target.train);

  for (const Pick& pick : acquisition.pick(inputs)) {
    const RowSet& source = target.sources[pick.source].rows;
    examples.sequences.push_back(
        materials.task_model.tokens(source.domain, source.rows[pick.position]));
    examples.labels.push_back(source.classes[pick.position]);
  }
  const auto evaluate = [&](const TaskModel& model) {
    return Record{{"dev_predictions", predicted_classes(model.logits(target.dev))},
                  {"test_predictions", predicted_classes(model.logits(target.test))},
                  {"loss", model.loss()}};
  };
  try {
    const bool already_trained = !acquisition.ranking && !inputs.empty();
    return already_trained ? evaluate(TaskModel(materials, *inputs[0]))
                           : recipe.fit(examples, std::move(saved), evaluate);
  } catch (const train::Diverged& error) {
    return {{"diverged", error.what()}};
  }
}

}  // namespace

store::Integers predicted_classes(const Matrix& logits) {
  store::Integers classes;
  for (std::size_t row = 0; row < logits.rows(); ++row) {
    const auto values = logits.row(row);
    classes.push_back(std::ranges::max_element(values) - values.begin());
  }
  return classes;
}

sweep::TaskId add_model(sweep::TaskGraph& graph, const Materials& materials, const RowSet& rows,
                        std::size_t seed) {
  const Recipe recipe(materials, materials.study.train.settings.front(), seed);
  return graph.add({.kind = model_kind,
                    .settings = digest_of(recipe.digest(), rows.texts_and_classes),
                    .title = fmt::format("train on {} of {}, seed {}", count_of(rows.size(), "row"),
                                         materials.domain_name(rows), seed),
                    .cost = recipe.cost(materials.task_model.flops(rows)),
                    .run = [recipe, rows](sweep::Inputs, sweep::Saved saved) {
                      return recipe.fit(recipe.examples(rows), std::move(saved),
                                        std::mem_fn(&TaskModel::to_record));
                    }});
}

sweep::TaskId add_logits(sweep::TaskGraph& graph, const Materials& materials, sweep::TaskId model,
                         RowSet rows) {
  return graph.add(
      {.kind = logits_kind,
       .settings = rows.texts,
       .inputs = {model},
       .title = fmt::format("score {} after: {}", materials.domain_name(rows), graph[model].title),
       .cost = materials.task_model.flops(rows),
       .run = [&materials, rows = std::move(rows)](sweep::Inputs inputs, const sweep::Saved&) {
         return Record{{"values", TaskModel(materials, *inputs[0]).logits(rows)}};
       }});
}

std::vector<sweep::TaskId> add_trials(sweep::TaskGraph& graph, const Materials& materials,
                                      const Target& target, std::size_t seed,
                                      const Acquisition& acquisition,
                                      std::optional<sweep::TaskId> trained) {
  const TokenizedModel& model = materials.task_model;
  std::vector<sweep::TaskId> trials;
  for (const config::Setting& setting : materials.study.train.settings) {
    const Recipe recipe(materials, setting, seed);
    sweep::Task task{
        .kind = trial_kind,
        .settings = digest_of(recipe.digest(), target.train.texts_and_classes, target.dev.texts,
                              target.test.texts, acquisition.settings),
        .title = fmt::format("{}: {}, seed {}, learning rate {}, {}, accumulation {}", target.name,
                             acquisition.title, seed, setting.learning_rate,
                             count_of(setting.epochs, "epoch"), setting.gradient_accumulation),
        .cost = model.flops(target.dev) + model.flops(target.test),
        .run = [recipe, &target, acquisition](sweep::Inputs inputs, sweep::Saved saved) {
          return run_trial(recipe, target, acquisition, inputs, std::move(saved));
        }};
    if (acquisition.ranking) task.inputs = {*acquisition.ranking};
    if (trained && trials.empty()) {
      task.shortcuts = {*trained};
    } else {
      task.cost += recipe.cost(model.flops(target.train) + acquisition.forward_flops);
    }
    trials.push_back(graph.add(std::move(task)));
  }
  return trials;
}

}  // namespace domsweep::jobs
