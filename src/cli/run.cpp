#include "jobs/run.hpp"

#include "commands.hpp"
#include "domsweep/cluster/launch.hpp"
#include "domsweep/cluster/world.hpp"
#include "domsweep/core/environment.hpp"
#include "jobs/demo.hpp"
#include "jobs/load.hpp"
#include "jobs/predict.hpp"
#include "jobs/scaling.hpp"

namespace domsweep::cli {
namespace {

/// Both are collective.
struct RankJob {
  std::function<jobs::Variants(const cluster::Ranks&)> load;
  std::function<ExitCode(const jobs::Site&, const jobs::Variants&)> run;
};

ExitCode work_in(const cluster::World& world, const cluster::CrashLog& crashes,
                 const Options& options, const RankJob& work) {
  cluster::refuse_separate_worlds(world.size());
  if (options.ranks != 0 && options.ranks != world.size()) {
    throw InputError("--ranks is {}, but the launcher started {}; leave --ranks out", options.ranks,
                     world.size());
  }
  const jobs::Variants variants = work.load(world);
  return work.run({world, crashes, cluster::place_rank(world, options.device_request(variants)),
                   !options.no_report},
                  variants);
}

/// Starts the ranks that --ranks asks for or, if this process is one, does the work in it.
ExitCode on_ranks(const Options& options, const RankJob& work) {
  if (options.ranks > 1 && !cluster::was_launched()) {
    cluster::refuse_separate_worlds(1);
    return cluster::launch_local_ranks(options.ranks, options.arguments);
  }
  cluster::prepare_rank();
  const fs::path& records = options.slurm_records;
  const auto crashes =
      records.empty() ? cluster::CrashLog() : cluster::CrashLog(records / "crashes");
  const cluster::World world;
  cluster::stop_on_signals();  // Again, since MPICH takes SIGUSR1 for news of a dead rank.

  // Tasks that MPI did not join are each rank 0, and one message is enough.
  const bool speak = world.is_root() && (world.size() > 1 ||
                                         environment_variable("SLURM_PROCID").value_or("0") == "0");
  const ExitCode code =
      reporting_errors([&] { return work_in(world, crashes, options, work); }, speak);
  if (records.empty()) return cluster::hand_to_launcher(code);
  if (speak) write_atomically(records / "exit-code", std::to_string(static_cast<int>(code)));
  return ExitCode::done;  // The batch script reads the file, and srun has nothing to complain of.
}

jobs::Variants load_on_all(const Options& options, const jobs::Job& job,
                           const cluster::Ranks& world) {
  jobs::Variants variants;
  world.together([&] { variants = options.load(job); });
  return variants;
}

}  // namespace

ExitCode run(const jobs::Job& job, const Options& options) {
  return on_ranks(options, {std::bind_front(load_on_all, options, job),
                            [&](const jobs::Site& site, const jobs::Variants& variants) {
                              return jobs::run_job(site, job, variants,
                                                   jobs::Output(options.output_folder()));
                            }});
}

ExitCode predict(const Options& options) {
  const auto load = [&](const cluster::Ranks& world) {
    config::Study study;
    const auto read = [&] {
      study = jobs::load_for_prediction(options.model, options.input, options.overrides);
    };
    world.on_root(read);  // It may download.
    world.together(read);
    return jobs::Variants{study};
  };
  return on_ranks(options, {load, [&](const jobs::Site& site, const jobs::Variants& variants) {
                              jobs::predict(site, variants.front(), options.out);
                              return ExitCode::done;
                            }});
}

ExitCode scaling(const Options& options) {
  jobs::require_one_variant(options.load());
  if (options.ranks == 0 && !cluster::was_launched()) {
    cluster::refuse_separate_worlds(1);
    const auto counts = options.load().scaling.ranks;
    for (const std::size_t& ranks : counts) {
      std::vector<std::string> arguments = options.arguments;
      if (&ranks != &counts.back()) arguments.emplace_back("--no-table");
      const ExitCode code = cluster::launch_local_ranks(static_cast<int>(ranks), arguments);
      if (code != ExitCode::done) return code;
    }
    return ExitCode::done;
  }
  Options fixed = options;
  fixed.threads = std::max(1, options.threads);  // A share of the cores would vary with the ranks.
  return on_ranks(fixed, {std::bind_front(load_on_all, options, jobs::grid_job()),
                          [&](const jobs::Site& site, const jobs::Variants& variants) {
                            return jobs::measure_scaling(site, variants.front(),
                                                         jobs::Output(options.output_folder()),
                                                         !options.no_table);
                          }});
}

ExitCode demo(const Options& options) {
  const jobs::Output output(options.out.empty() ? "out/demo" : options.out);
  const auto generate = [&](const cluster::Ranks& world) {
    fs::path file;
    world.on_root([&] {
      output.prepare();
      file = jobs::write_demo(output.folder() / "generated");
      fmt::print(
          "This demo's data is generated, and says nothing about real text. Two sources help "
          "the target and two mislead it.\nIts config is {}\n",
          file.string());
    });
    Options generated = options;
    generated.config = world.broadcast(file);
    return load_on_all(generated, jobs::grid_job(), world);
  };
  const auto run_both = [&](const jobs::Site& site, const jobs::Variants& study) {
    const ExitCode code = jobs::run_job({site.world, site.crashes, site.placement, false},
                                        jobs::grid_job(), study, output);
    return code == ExitCode::done ? jobs::run_job(site, jobs::search_job(), study, output) : code;
  };
  return on_ranks(options, {generate, run_both});
}

}  // namespace domsweep::cli
