#include "jobs/operations/training.hpp"

#include "domsweep/core/stopwatch.hpp"

namespace domsweep::jobs {
namespace {

/// The time to write the weights and both moments to a slow disk. Shorter work is redone instead.
double seconds_to_save(const Predictor& predictor) {
  constexpr double bytes_per_second = 100e6;
  return static_cast<double>(3 * predictor.state.weights.nbytes()) / bytes_per_second;
}

}  // namespace

store::Record resumably(const Learner& learner, Context& context,
                        const std::function<store::Record(Predictor&)>& work) {
  const Stopwatch working;
  const train::Compute& compute = context.machine.compute;
  Predictor predictor = context.saved
                            ? Predictor::from_record(learner.model(), *context.saved, compute)
                            : learner.start(compute);
  context.saved.reset();
  try {
    return work(predictor);
  } catch (const Stopped&) {
    const bool is_worth_saving = working.seconds() >= seconds_to_save(predictor);
    if (learner.stopping || compute.team->rank() > 0 || !is_worth_saving) throw;
    throw sweep::Suspended(predictor.to_record());
  }
}

store::Record FineTune::run(Context& context) const {
  return resumably(learner, context, [&](Predictor& predictor) {
    learner.fit(predictor, rows.list());
    return predictor.to_record();
  });
}

std::vector<std::string> weights_in(const sweep::TaskGraph& graph) {
  std::vector<std::string> names;
  for (sweep::TaskId task = 0; task < graph.size(); ++task) {
    if (std::string_view(graph[task].kind.name) == FineTune::kind().name)
      names.push_back(graph.name_of(task));
  }
  return names;
}

Predictor predictor_of(const Planned<FineTune>& trained, const Context& context) {
  return Predictor::from_record(trained->learner.model(), context[trained].record(),
                                context.machine.compute);
}

store::Record TrainChild::run(Context& context) const {
  const auto encoded = learner.model().problem().encode(rows.inputs());
  const train::Examples examples{
      encoded->sequences, encoded->soft_targets(predictor_of(teacher, context).logits(*encoded))};
  return resumably(learner, context, [&](Predictor& child) {
    learner.fit(child, examples);
    return store::Record{{"predictions", child.predict(dev)}};
  });
}

}  // namespace domsweep::jobs
