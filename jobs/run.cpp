#include "jobs/run.hpp"

#include <utility>

#include "domsweep/cluster/run_graph.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/sweep/status.hpp"
#include "jobs/accounting.hpp"
#include "jobs/materials.hpp"

namespace domsweep::jobs {
namespace {

ExitCode conclude(const Job& job, const Materials& materials, const Plan& plan,
                  const Output& output, sweep::Progress progress, sweep::StatusReporter& reporter) {
  const Reduction reduction = plan.reduce(plan.graph, output.store());
  const bool interrupted = progress.left() > 0 && !progress.out_of_storage;
  progress.diverged = reduction.diverged;

  ExitCode code = ExitCode::done;
  if (!progress.failures.empty() || !progress.diverged.empty()) code = ExitCode::failed;
  if (interrupted) code = ExitCode::stopped;
  try {
    output.publish(job, materials, reduction);
  } catch (const std::exception&) {
    reporter.close(progress, "failed");
    throw;
  }
  const char* state = code == ExitCode::done ? "finished" : (interrupted ? "stopped" : "failed");
  log::info("{} {}: {}", job.name, state, reporter.close(progress, state).summary());
  if (progress.left() > 0) log::info("Run the same command again to resume.");
  fmt::print("\n{}Every score is in {}\n", reduction.summary, output.csv_file(job).string());
  std::fflush(stdout);
  return code;
}

}  // namespace

ExitCode run_job(const cluster::World& world, const Job& job, const config::Study& study,
                 const Output& output, int threads) {
  // Rank 0 goes first through anything that downloads or makes folders. Mistakes in the data come
  // before both, so that they surface in seconds and leave nothing behind.
  data::Corpus corpus;
  std::vector<Target> targets;
  world.together([&] {
    require_within_limit(job, study);
    corpus = data::load_corpus(study);
    targets = prepare_targets(job, study, corpus);
  });
  std::optional<Models> models;
  for (const bool roots_turn : {true, false}) {
    world.together([&] {
      if (world.is_root() != roots_turn) return;
      models = open_models(study, job.scope(study).needs_embeddings, Weights::fetch);
      if (world.is_root()) output.prepare();
    });
  }

  std::optional<Materials> materials;
  Plan plan;
  world.together([&] {
    materials.emplace(study, std::move(corpus), std::move(targets), std::move(*models), threads);
    plan = job.plan(*materials);
    if (!world.is_root()) return;
    log::copy_to(output.log_file(job));
    for (const std::string& line : account_for_rows(*materials)) log::write(line);
    log::info("{}: {} on {} with {} each", job.name, count_of(plan.graph.size(), "task"),
              count_of(world.size(), "rank"), count_of(threads, "thread"));
  });

  sweep::StatusReporter reporter(output.status_file(job));
  const sweep::Progress progress = cluster::run_graph(
      world, plan.graph, output.store(), [&](const sweep::Progress& now) { reporter.update(now); });

  ExitCode code = ExitCode::done;
  world.together([&] {
    if (world.is_root()) code = conclude(job, *materials, plan, output, progress, reporter);
  });
  return static_cast<ExitCode>(world.broadcast({static_cast<char>(code)}).front());
}

sweep::Progress survey_job(const Job& job, const config::Study& study, const Output& output) {
  data::Corpus corpus = data::load_corpus(study);
  std::vector<Target> targets = prepare_targets(job, study, corpus);
  const Materials materials(study, std::move(corpus), std::move(targets),
                            open_models(study, job.scope(study).needs_embeddings, Weights::fetch));
  const sweep::TaskGraph graph = job.plan(materials).graph;
  return sweep::Scheduler(
             graph, [&](sweep::TaskId task) { return output.store().has(graph.name_of(task)); })
      .progress();
}

}  // namespace domsweep::jobs
