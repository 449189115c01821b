#include "jobs/learn/learner.hpp"

#include "domsweep/train/fine_tune.hpp"

namespace domsweep::jobs {

Predictor Learner::start(const train::Compute& compute) const {
  return {model(), compute, {model().initial_weights(training.seed, compute.device)}};
}

void Learner::fit(Predictor& predictor, const RowList& rows) const {
  const auto encoded = model().problem().encode(inputs_of(rows));
  fit(predictor, {encoded->sequences, encoded->gold_targets(rows)});
}

void Learner::fit(Predictor& predictor, const train::Examples& examples) const {
  const auto [warmup, weight_decay] = training.regularization.value_or(Regularization());
  train::Schedule schedule{training.learning_rate, training.epochs, training.examples_per_step,
                           warmup, weight_decay};
  if (stopping) {
    schedule.stopping = {stopping->patience,
                         [&] { return predictor.score(stopping->rows, stopping->metric); }};
  }
  if (recipe) return recipe->fit(predictor, examples, schedule, training.seed);
  train::fine_tune(*model().network(), predictor.state, examples, schedule, training.seed,
                   predictor.compute);
}

}  // namespace domsweep::jobs
