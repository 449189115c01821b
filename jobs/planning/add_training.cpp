#include "jobs/planning/add_training.hpp"

#include "domsweep/core/wording.hpp"

namespace domsweep::jobs {
namespace {

double cost_of_training(const Materials& materials, const Learner& learner, double forward_flops) {
  const double epoch = flops_per_forward_flop_in_training * forward_flops;
  const std::size_t epochs = learner.training.epochs;
  if (!learner.stopping) return static_cast<double>(epochs) * epoch;
  const std::size_t likely_epochs = std::min(epochs, 2 * learner.stopping->patience);
  return static_cast<double>(likely_epochs) *
         (epoch + materials.flops(materials.targets.front().model_selection));
}

Learner first_learner(const Materials& materials, std::size_t seed) {
  return materials.learner(materials.study.train.settings.front(), seed);
}

Planned<FineTune> add_fine_tune(sweep::TaskGraph& graph, const Materials& materials,
                                const Learner& learner, const RowSet& rows, bool scaffolding) {
  return materials.add(graph, FineTune{learner, rows},
                       {fmt::format("train on {} of {}, seed {}", count_of(rows.size(), "row"),
                                    materials.domain_name(rows), learner.training.seed),
                        cost_of_training(materials, learner, materials.flops(rows)),
                        materials.weight_bytes(), scaffolding});
}

/// The target's own unlabelled rows if there are enough, or else the sources' rows, round-robin.
/// Each domain's rows are already shuffled.
RowList rows_to_self_train_on(const Materials& materials, const Target& target) {
  constexpr std::size_t enough_own_rows = 500;
  constexpr std::size_t most_rows = 2000;
  constexpr double most_tokens = 50'000;
  const auto sources = target.spare.size() >= enough_own_rows ? std::span(&target.spare, 1)
                                                              : std::span(target.sources);
  RowList rows;
  double flops_left = most_tokens * materials.models.task.flops_per_token();
  for (std::size_t place = 0; place < most_rows && rows.size() < most_rows && flops_left > 0;
       ++place) {
    for (const RowSet& source : sources) {
      if (place >= source.size()) continue;
      rows.push_back(source.list()[place]);
      flops_left -= materials.flops(source.domain, 1);
    }
  }
  return rows;
}

}  // namespace

Planned<FineTune> add_model(sweep::TaskGraph& graph, const Materials& materials, const RowSet& rows,
                            std::size_t seed) {
  return add_fine_tune(graph, materials, first_learner(materials, seed), rows, true);
}

Planned<FineTune> add_final_model(sweep::TaskGraph& graph, const Materials& materials,
                                  const RowSet& rows, const config::Setting& setting) {
  Learner learner = materials.learner(setting, materials.study.seeds.front());
  if (learner.recipe && materials.study.task.has_one_class_a_row()) {
    const RowList unlabelled = rows_to_self_train_on(materials, materials.targets.front());
    if (!unlabelled.empty()) {
      learner.recipe->unlabelled = LabelledRows(unlabelled).texts();
      learner.recipe->int8 = materials.int8_for(materials.models.task);
    }
  }
  return add_fine_tune(graph, materials, learner, rows, false);
}

Planned<Predict> add_predictions(sweep::TaskGraph& graph, const Materials& materials,
                                 const Planned<FineTune>& model, const RowSet& rows,
                                 std::optional<Int8> int8) {
  Predict predict{.model = model, .rows = rows.texts(), .int8 = int8};
  const config::Train& train = materials.study.train;
  const bool is_held_to_fp32 =
      train.precision != config::Precision::automatic && materials.precision().starts_with("fp32");
  if (train.predicts_in_fp32 && !is_held_to_fp32) predict.in_fp32 = true;
  return materials.add(
      graph, predict,
      {fmt::format("score {} after: {}", materials.domain_name(rows), graph[model.task].title),
       materials.flops(rows),
       bytes_of_vectors(rows,
                        std::tuple_size_v<acquire::Uncertainty> + materials.corpus.labels.size())});
}

Planned<TrainChild> add_child(sweep::TaskGraph& graph, const Materials& materials,
                              const Planned<FineTune>& teacher, const Target& target,
                              const RowSet& rows) {
  const Learner& learner = teacher->learner;
  const double pass = materials.flops(rows);
  return materials.add(
      graph, TrainChild{teacher, learner, rows.texts(), target.dev.texts()},
      {fmt::format("{}: a child model on {}, seed {}", target.name, materials.domain_name(rows),
                   learner.training.seed),
       pass + cost_of_training(materials, learner, pass) + materials.flops(target.dev)});
}

sweep::TaskId add_trial(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                        const TrialRequest& request, std::size_t setting) {
  const config::Setting& own = materials.study.train.settings[setting];
  Trial trial{materials.learner(own, request.seed), target.train, target.dev.texts(),
              target.test.texts(), request.acquisition};
  Listing listing{fmt::format("{}: {}, seed {}, learning rate {}, {}, accumulation {}", target.name,
                              request.title, request.seed, own.learning_rate,
                              count_of(own.epochs, "epoch"), own.gradient_accumulation),
                  materials.flops(target.dev) + materials.flops(target.test)};
  if (request.trained && setting == 0) {
    trial.trained = {*request.trained};
  } else {
    listing.cost += cost_of_training(materials, trial.learner,
                                     materials.flops(target.train) + request.forward_flops);
  }
  for (const RowSet* rows : {&target.dev, &target.test}) {
    listing.bytes += static_cast<double>(
        rows->size() * materials.problem->count_predictions(*rows->list().front()) *
        sizeof(Prediction));
  }
  return materials.add(graph, std::move(trial), std::move(listing)).task;
}

TrialRequest request_mixture(const Materials& materials, const Target& target,
                             const Mixture& mixture, const std::string& title, std::size_t seed) {
  Acquisition::Drawn drawn{.seed = seed};
  double flops = 0;
  for (std::size_t source = 0; source < mixture.size(); ++source) {
    if (mixture[source] == 0) continue;
    drawn.shares.counts.emplace_back(target.sources[source], mixture[source]);
    flops += materials.flops(target.sources[source].domain, mixture[source]);
  }
  // Otherwise there is one order for each source and seed, which lowers the noise between mixtures.
  if (materials.study.search.fresh_draws) drawn.seed = digest_of(seed, drawn.shares.key()).low;
  return {title, seed, {drawn}, flops};
}

sweep::TaskId add_dev_score(sweep::TaskGraph& graph, const Materials& materials,
                            const Target& target, const TrialRequest& request,
                            const ValidationSet& dev) {
  const Learner learner = first_learner(materials, request.seed);
  const double pass = materials.flops(target.train) + request.forward_flops;
  return materials
      .add(graph, DevScore{learner, target.train, dev, materials.study.metric, request.acquisition},
           {fmt::format("{}: {}, seed {}", target.name, request.title, request.seed),
            materials.flops(target.dev) + cost_of_training(materials, learner, pass)})
      .task;
}

}  // namespace domsweep::jobs
