#include "jobs/tasks/training.hpp"

#include <algorithm>
#include <utility>

#include "domsweep/core/stopwatch.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/tasks/task_model.hpp"

namespace domsweep::jobs {
namespace {

using store::Record;

constexpr sweep::TaskKind model_kind{.name = "weights", .version = 1, .shared = true};
constexpr sweep::TaskKind child_kind{.name = "child", .version = 1, .shared = true};
constexpr sweep::TaskKind trial_kind{.name = "trial", .version = 1, .shared = true};

constexpr sweep::TaskKind score_kind{.name = "score", .version = 1, .shared = true};

/// One way to fine-tune the task model.
struct Recipe {
  Recipe(const Materials& source, const config::Setting& setting, std::size_t trial_seed)
      : materials(&source),
        schedule{
            .learning_rate = setting.learning_rate,
            .epochs = setting.epochs,
            .examples_per_step = source.study.train.batch_size * setting.gradient_accumulation},
        seed(trial_seed) {}

  /// The rows that decide when to stop, in an order. Otherwise null.
  const RowSet* model_selection() const {
    return materials->study.use == config::Use::order ? &materials->targets.front().model_selection
                                                      : nullptr;
  }

  Digest digest() const {
    const config::Study& study = materials->study;
    const Digest plain = digest_of(materials->task_model_digest, schedule.learning_rate,
                                   schedule.epochs, schedule.examples_per_step, seed,
                                   materials->precision(), study.train.ranks_per_trial);
    if (model_selection() == nullptr) return plain;
    return digest_of(plain, model_selection()->texts_and_labels, study.order.patience,
                     study.metric);
  }

  double cost(double forward_flops) const {
    const double epoch = flops_per_forward_flop_in_training * forward_flops;
    if (model_selection() == nullptr) return static_cast<double>(schedule.epochs) * epoch;
    const std::size_t likely_epochs =
        std::min(schedule.epochs, 2 * materials->study.order.patience);
    return static_cast<double>(likely_epochs) * (epoch + materials->flops(*model_selection()));
  }

  /// Trains on from whatever was saved, and returns `use(model)`. A stop in either saves the work,
  /// but for that of an order.
  Record fit(const Encoded& rows, Encoded::Targets targets, sweep::Saved saved,
             const auto& use) const {
    const Stopwatch working;
    TaskModel model = saved ? TaskModel(*materials, *saved) : TaskModel(*materials, seed);
    saved.reset();
    if (model_selection() != nullptr) {
      model.train_to_best({rows.sequences, std::move(targets)}, schedule, seed, *model_selection());
      return use(model);
    }
    try {
      model.fine_tune({rows.sequences, std::move(targets)}, schedule, seed);
      return use(model);
    } catch (const Stopped&) {
      if (materials->compute.team->rank() > 0 || working.seconds() < model.seconds_to_save()) throw;
      throw sweep::Suspended(model.to_record());
    }
  }

  Record fit(const Rows& rows, sweep::Saved saved, const auto& use) const {
    const auto encoded = materials->problem->encode(rows);
    return fit(*encoded, encoded->gold_targets(), std::move(saved), use);
  }

  const Materials* materials;
  train::Schedule schedule;
  std::size_t seed;
};

sweep::Task model_task(const Recipe& recipe, const RowSet& rows) {
  const Materials& materials = *recipe.materials;
  return {.kind = model_kind,
          .settings = digest_of(recipe.digest(), rows.texts_and_labels),
          .title = fmt::format("train on {} of {}, seed {}", count_of(rows.size(), "row"),
                               materials.domain_name(rows), recipe.seed),
          .cost = recipe.cost(materials.flops(rows)),
          .run = [recipe, rows](sweep::Inputs, sweep::Saved saved) {
            return unless_diverged([&] {
              return recipe.fit(recipe.materials->rows(rows), std::move(saved),
                                std::mem_fn(&TaskModel::to_record));
            });
          }};
}

Rows training_rows(const Materials& materials, const Target& target, std::span<const Pick> picks) {
  Rows rows = materials.rows(target.train);
  for (const Pick& pick : picks) rows.push_back(&target.row_at(pick).in(materials.corpus));
  return rows;
}

Record run_trial(const Recipe& recipe, const Target& target, const Acquisition& acquisition,
                 sweep::Inputs inputs, sweep::Saved saved) {
  if (acquisition.ranking && inputs[0]->contains("undefined")) return *inputs[0];
  const Materials& materials = *recipe.materials;
  const Rows rows = training_rows(materials, target, acquisition.pick(inputs));

  const auto evaluate = [&](const TaskModel& model) {
    return Record{{"dev_predictions", model.predict(target.dev)},
                  {"test_predictions", model.predict(target.test)},
                  {"loss", model.loss()}};
  };
  return unless_diverged([&] {
    const bool already_trained = !acquisition.ranking && !inputs.empty();
    return already_trained ? evaluate(TaskModel(materials, *inputs[0]))
                           : recipe.fit(rows, std::move(saved), evaluate);
  });
}

}  // namespace

Digest training_digest(const Materials& materials, const config::Setting& setting) {
  return Recipe(materials, setting, 0).digest();
}

sweep::TaskId add_model(sweep::TaskGraph& graph, const Materials& materials, const RowSet& rows,
                        std::size_t seed) {
  sweep::Task task =
      model_task(Recipe(materials, materials.study.train.settings.front(), seed), rows);
  task.kind.scaffolding = true;
  return graph.add(std::move(task));
}

sweep::TaskId add_final_model(sweep::TaskGraph& graph, const Materials& materials,
                              const RowSet& rows, const config::Setting& setting,
                              std::size_t seed) {
  return graph.add(model_task(Recipe(materials, setting, seed), rows));
}

sweep::TaskId add_child(sweep::TaskGraph& graph, const Materials& materials, sweep::TaskId teacher,
                        const Target& target, const RowSet& rows, std::size_t seed) {
  const Recipe recipe(materials, materials.study.train.settings.front(), seed);
  const auto run = [recipe, &materials, &target, &rows](sweep::Inputs inputs, sweep::Saved saved) {
    const auto encoded = materials.problem->encode(materials.rows(rows));
    Encoded::Targets soft_labels =
        encoded->soft_targets(TaskModel(materials, *inputs[0]).logits(*encoded));
    return recipe.fit(
        *encoded, std::move(soft_labels), std::move(saved),
        [&](const TaskModel& child) { return Record{{"predictions", child.predict(target.dev)}}; });
  };
  return graph.add({.kind = child_kind,
                    .settings = digest_of(recipe.digest(), rows.texts, target.dev.texts),
                    .inputs = {teacher},
                    .title = fmt::format("{}: a child model on {}, seed {}", target.name,
                                         materials.domain_name(rows), seed),
                    .cost = materials.flops(rows) + recipe.cost(materials.flops(rows)) +
                            materials.flops(target.dev),
                    .run = run});
}

std::vector<sweep::TaskId> add_trials(sweep::TaskGraph& graph, const Materials& materials,
                                      const Target& target, std::size_t seed,
                                      const Acquisition& acquisition,
                                      std::optional<sweep::TaskId> trained) {
  std::vector<sweep::TaskId> trials;
  for (const config::Setting& setting : materials.study.train.settings) {
    const Recipe recipe(materials, setting, seed);
    sweep::Task task{
        .kind = trial_kind,
        .settings = digest_of(recipe.digest(), target.train.texts_and_labels, target.dev.texts,
                              target.test.texts, acquisition.settings),
        .title = fmt::format("{}: {}, seed {}, learning rate {}, {}, accumulation {}", target.name,
                             acquisition.title, seed, setting.learning_rate,
                             count_of(setting.epochs, "epoch"), setting.gradient_accumulation),
        .cost = materials.flops(target.dev) + materials.flops(target.test),
        .run = [recipe, &target, acquisition](sweep::Inputs inputs, sweep::Saved saved) {
          return run_trial(recipe, target, acquisition, inputs, std::move(saved));
        }};
    if (acquisition.ranking) task.inputs = {*acquisition.ranking};
    if (trained && trials.empty()) {
      task.shortcuts = {*trained};
    } else {
      task.cost += recipe.cost(materials.flops(target.train) + acquisition.forward_flops);
    }
    trials.push_back(graph.add(std::move(task)));
  }
  return trials;
}

sweep::TaskId add_dev_score(sweep::TaskGraph& graph, const Materials& materials,
                            const Target& target, std::size_t seed, const Acquisition& acquisition,
                            const std::shared_ptr<const Encoded>& dev) {
  const Recipe recipe(materials, materials.study.train.settings.front(), seed);
  const auto run = [recipe, &target, pick = acquisition.pick, dev](sweep::Inputs inputs,
                                                                   sweep::Saved saved) {
    try {
      return recipe.fit(
          training_rows(*recipe.materials, target, pick(inputs)), std::move(saved),
          [&](const TaskModel& model) { return Record{{"dev", model.score(target.dev, *dev)}}; });
    } catch (const train::Diverged&) {
      return Record{{"dev", std::numeric_limits<double>::quiet_NaN()}};
    }
  };
  return graph.add({.kind = score_kind,
                    .settings = digest_of(recipe.digest(), target.train.texts_and_labels,
                                          target.dev.texts_and_labels, materials.study.metric,
                                          acquisition.settings),
                    .title = fmt::format("{}: {}, seed {}", target.name, acquisition.title, seed),
                    .cost = materials.flops(target.dev) +
                            recipe.cost(materials.flops(target.train) + acquisition.forward_flops),
                    .run = run});
}

}  // namespace domsweep::jobs
