#include "jobs/survey.hpp"

#include "domsweep/sweep/worker.hpp"

namespace domsweep::jobs {
namespace {

bool allows(config::Precision precision, std::string_view arithmetic) {
  if (precision == config::Precision::fp32) return arithmetic.starts_with("fp32");
  if (precision == config::Precision::fp16) return arithmetic.starts_with("fp16");
  if (precision == config::Precision::fp32_on_cpu && !arithmetic.ends_with("GPU"))
    return arithmetic == "fp32";
  return arithmetic != "fp32 on a GPU";
}

Survey survey_as_is(const Job& job, const Materials& materials, const store::Store& store) {
  const auto plan = job.plan(materials);
  plan->catch_up(store);
  Survey found{.graph = std::move(plan->graph)};
  if (plan->forgets_rounds()) found.outlook = plan->outlook();
  const auto is_stored = sweep::stored_in(store, found.graph);
  for (sweep::TaskId task = 0; task < found.graph.size(); ++task)
    found.stored.push_back(is_stored(task));
  const sweep::Scheduler scheduler(found.graph, std::bind_front(&Survey::is_stored, &found));
  found.progress = scheduler.progress();
  found.footprint = Footprint::of(materials, found.graph,
                                  std::bind_front(&sweep::Scheduler::is_pending, &scheduler));
  return found;
}

}  // namespace

Survey Survey::of(const Job& job, Materials& materials, const Output& output) {
  const nn::Device device = materials.compute.device;
  std::optional<Survey> furthest;
  for (const std::string_view arithmetic : nn::arithmetics) {
    if (furthest && !output.exists()) break;
    if (!allows(materials.study.train.precision, arithmetic)) continue;
    materials.compute.device.arithmetic = arithmetic;
    Survey found = survey_as_is(job, materials, output.store());
    const auto is_further = [&] {
      return found.outlook ? found.left() < furthest->left()
                           : found.progress.done() > furthest->progress.done();
    };
    if (!furthest || is_further()) furthest = std::move(found);
  }
  materials.compute.device = device;
  return std::move(*furthest);
}

}  // namespace domsweep::jobs
