#include "jobs/run.hpp"

#include <utility>

#include "domsweep/cluster/run_graph.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/stopwatch.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/sweep/status.hpp"
#include "jobs/estimate.hpp"
#include "jobs/gpu_setup.hpp"
#include "jobs/outputs/folder_owner.hpp"
#include "jobs/outputs/provenance.hpp"
#include "jobs/outputs/run_notes.hpp"
#include "jobs/outputs/variants.hpp"
#include "jobs/planning/accounting.hpp"
#include "jobs/planning/materials.hpp"
#include "jobs/planning/method_needs.hpp"
#include "jobs/planning/shares.hpp"
#include "jobs/report.hpp"
#include "jobs/workers.hpp"

namespace domsweep::jobs {
namespace {

struct CheckedData {
  data::Corpus corpus;
  std::vector<Target> targets;
};

CheckedData check_data(const Job& job, const config::Study& study) {
  require_within_limit(job, study);
  CheckedData checked{.corpus = data::load_corpus(study)};
  checked.targets = prepare_targets(job, study, checked.corpus);
  for (const Target& target : checked.targets)
    require_shares(job.scope(study).methods, study, checked.corpus, target);
  return checked;
}

bool is_cut_short(const sweep::Progress& progress) {
  return progress.left() > 0 || progress.out_of_storage;
}

/// Adds a later run, which started so many seconds in and took `carried` tasks as done.
void add_run(const cluster::GraphRun& later, double started, std::size_t carried,
             cluster::GraphRun& all) {
  all.progress = later.progress.after(all.progress, carried);
  for (const auto& [rank, kind, start, end, worker] : later.spans)
    all.spans.push_back({rank, kind, started + start, started + end, worker});
}

void announce_start(const Job& job, const ReadyJob& ready, const Site& site, const Output& output) {
  const Materials& materials = ready.materials();
  const sweep::TaskGraph& graph = ready.plan().graph;
  const config::Variant& variant = materials.study.variant;
  note_start(output, job.name, materials, site.world.size());
  if (variant.is_listed()) log::info("With {}", variant.title());
  for (const std::string& line : account_for_rows(materials)) log::write(line);
  log::info("{}: {} on {} with {} each, on {}", job.name,
            ready.plan().forgets_rounds() ? "tasks" : count_of(graph.size(), "task"),
            count_of(site.world.size(), "rank"), count_of(site.placement.threads, "thread"),
            ready.describe_device());
  if (const auto advice =
          advise_against_sharing(graph, sweep::stored_in(output.store(), graph), site.world.size(),
                                 materials.study.train.ranks_per_trial))
    log::warn("on {}", *advice);
}

ExitCode conclude(const Job& job, const config::Study& study, Reduction reduction,
                  std::size_t variants_left, const Output& output, const cluster::GraphRun& run,
                  sweep::StatusReporter& reporter) {
  if (variants_left > 0)
    reduction.caveats.push_back(
        fmt::format("Not yet begun: {}.", count_of(variants_left, "variant")));
  sweep::Progress progress = run.progress;
  const bool has_work_left = progress.left() + variants_left > 0;
  const bool interrupted = has_work_left && !progress.out_of_storage;
  progress.diverged = reduction.diverged;

  ExitCode code = ExitCode::done;
  if (!progress.failures.empty() || !progress.diverged.empty()) code = ExitCode::failed;
  if (interrupted) code = ExitCode::stopped;
  std::string where;
  try {
    where = output.publish(job.name, study, reduction);
    note_timeline(output, job.name, run.spans);
  } catch (const std::exception&) {
    reporter.close(progress, "failed");
    throw;
  }
  if (progress.copied > 0)
    log::info("Skipped {} whose rows were the same as another's",
              count_of(progress.copied, "fine-tune"));
  const char* state = code == ExitCode::done ? "finished" : (interrupted ? "stopped" : "failed");
  log::info("{} {}: {}", job.name, state, reporter.close(progress, state).summary());
  if (has_work_left) log::info("Run the same command again to resume.");
  fmt::print("\n{}", reduction.summary);
  for (const auto* lines : {&reduction.caveats, &reduction.findings}) {
    for (const std::string& line : *lines) fmt::print("{}\n", line);
  }
  fmt::print("{}\n", where);
  return code;
}

}  // namespace

ReadyJob::ReadyJob(const Site& site, const Job& job, const config::Study& study,
                   const Output& output)
    : site_(site),
      group_(site.world, static_cast<int>(study.train.ranks_per_trial), site.placement.device,
             static_cast<double>(study.train.peer_timeout_seconds)) {
  const cluster::Ranks& world = site.world;
  // Rank 0 goes first through anything that downloads or makes folders. Mistakes in the data come
  // before both, so that they surface in seconds and leave nothing behind.
  CheckedData data;
  world.together([&] { data = check_data(job, study); });
  std::optional<Models> models;
  for (const bool roots_turn : {true, false}) {
    world.together([&] {
      if (world.is_root() != roots_turn) return;
      models = open_models_of(job, study, Weights::fetch);
      if (world.is_root()) output.prepare();
    });
  }
  world.together([&] {
    materials_ = std::make_unique<Materials>(
        study, std::move(data.corpus), std::move(data.targets), std::move(*models),
        train::Compute{site.placement.device, &group_}, site.placement.threads);
    warnings_ = check_gpu(*materials_, site.placement);
  });
  auto workers = static_cast<std::int64_t>(count_workers(*materials_, site.placement));
  world.vote({&workers, 1}, nullptr);
  workers_ = workers;
  materials_->workers = workers_ * world.size() / group_.size();
  world.together([&] { plan_ = job.plan(*materials_); });
}

std::string ReadyJob::describe_device() const {
  const std::string& name = materials_->compute.device.name;
  return workers_ == 1 ? name : fmt::format("{}, {} tasks at a time a rank", name, workers_);
}

cluster::GraphRun ReadyJob::run_round(const store::Store& store, const sweep::Observer& observe,
                                      sweep::TaskId first) {
  constexpr std::size_t longest_nfs_delay = 90;
  const std::chrono::seconds patience(
      site_.world.size() > 1
          ? std::min(longest_nfs_delay, materials_->study.train.peer_timeout_seconds)
          : 0);
  return cluster::run_graph(
      {site_.world, group_, site_.crashes, materials_->compute.device, workers_, patience},
      plan_->graph, store, observe, first);
}

cluster::GraphRun ReadyJob::run(const store::Store& store, const sweep::Observer& observe) {
  const Stopwatch running;
  cluster::GraphRun all;
  for (sweep::TaskId first = 0;;) {
    const double started = running.seconds();
    const Plan::Outlook outlook = plan_->outlook();
    const auto observe_whole = [&](const sweep::Progress& progress) {
      sweep::Progress whole = progress.after(all.progress, first);
      whole.total += outlook.tasks;
      whole.cost_left += outlook.cost;
      observe(whole);
    };
    add_run(run_round(store, observe_whole, first), started, first, all);

    Plan::Choice choice;
    site_.world.on_root([&] {
      if (is_cut_short(all.progress)) return;
      choice = plan_->choose(store);
      plan_->tidy(store);
    });
    choice = Json::parse(site_.world.broadcast(Json(choice).dump()));
    if (choice.empty()) return all;
    site_.world.together([&] { first = plan_->grow(choice); });
  }
}

ExitCode run_job(const Site& site, const Job& job, std::span<const config::Study> variants,
                 const Output& output) {
  const cluster::Ranks& world = site.world;
  world.on_root([&] {
    // Checks the later variants now, so that a mistake in one shows before any training.
    for (const config::Study& study : variants.subspan(1))
      job.plan(*load_materials(job, study, Weights::fetch));
  });
  std::optional<ReadyJob> ready(std::in_place, site, job, variants.front(), output);
  world.on_root([&] {
    claim_folder(output, ready->materials());
    log::copy_to(output.log_file(job.name));
  });

  sweep::StatusReporter reporter(output.status_file(job.name));
  const Stopwatch running;
  cluster::GraphRun all;
  JoinedVariants reduced;
  std::size_t begun = 0;
  const auto run_variant = [&] {
    world.on_root([&] { announce_start(job, *ready, site, output); });
    for (const std::string& warning : ready->warnings()) log::warn("{}", warning);
    const double started = running.seconds();
    const auto observe = [&](const sweep::Progress& own) {
      reporter.update(own.after(all.progress, 0));
    };
    add_run(ready->run(output.store(), observe), started, 0, all);
    world.on_root([&] {
      reduced.add(variants[begun],
                  with_provenance(ready->plan().reduce(output.store()), ready->materials()));
    });
    return ++begun < variants.size() &&
           world.broadcast(is_cut_short(all.progress) ? "stop" : "").empty();
  };
  try {
    while (run_variant()) ready.emplace(site, job, variants[begun], output);
  } catch (const Stopped&) {
    if (begun == 0) throw;
  }

  ExitCode code = ExitCode::done;
  world.on_root([&] {
    code = conclude(job, variants.front(), std::move(reduced).finish(), variants.size() - begun,
                    output, all, reporter);
    if (site.draws_report) report_at_end(output);
  });
  return static_cast<ExitCode>(world.broadcast({static_cast<char>(code)}).front());
}

std::unique_ptr<Materials> load_materials(const Job& job, const config::Study& study,
                                          Weights weights, const train::Compute& compute) {
  CheckedData data = check_data(job, study);
  return std::make_unique<Materials>(study, std::move(data.corpus), std::move(data.targets),
                                     open_models_of(job, study, weights), compute);
}

Models open_models_of(const Job& job, const config::Study& study, Weights weights) {
  return open_models(study, needs_sentence_model(study, job.scope(study).methods), weights);
}

}  // namespace domsweep::jobs
