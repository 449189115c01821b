#include "jobs/run.hpp"

#include "commands.hpp"
#include "domsweep/cluster/launch.hpp"
#include "domsweep/nn/ops/ops.hpp"
#include "jobs/demo.hpp"

namespace domsweep::cli {
namespace {

using RankBody = std::function<ExitCode(const cluster::World&, int threads)>;

/// Starts the ranks that --ranks asks for or, if this process is one, runs `body` in it.
ExitCode on_ranks(const Options& options, const RankBody& body) {
  if (options.device == "cuda") throw InputError("--device cuda: this build runs on the CPU only");
  if (options.ranks > 1 && !cluster::was_launched()) {
    return cluster::launch_local_ranks(options.ranks, options.arguments);
  }
  cluster::prepare_rank();
  const cluster::World world;
  const ExitCode code = reporting_errors(
      [&] {
        if (options.ranks != 0 && options.ranks != world.size()) {
          throw InputError("--ranks is {}, but the launcher started {}; leave --ranks out",
                           options.ranks, world.size());
        }
        const int threads = options.threads > 0 ? options.threads : world.cores_per_rank();
        nn::ops::configure_cpu(threads);
        return body(world, threads);
      },
      world.is_root());
  return cluster::hand_to_launcher(code);
}

config::Study load_together(const cluster::World& world, const fs::path& file,
                            const Options& options) {
  config::Study study;
  world.together([&] { study = jobs::load_study(file, options.overrides); });
  return study;
}

}  // namespace

ExitCode run(const jobs::Job& job, const Options& options) {
  return on_ranks(options, [&](const cluster::World& world, int threads) {
    return jobs::run_job(world, job, load_together(world, options.config, options),
                         jobs::Output(options.output_folder()), threads);
  });
}

ExitCode demo(const Options& options) {
  return on_ranks(options, [&](const cluster::World& world, int threads) {
    const jobs::Output output(options.out.empty() ? "out/demo" : options.out);
    fs::path file;
    world.together([&] {
      if (!world.is_root()) return;
      output.prepare();
      file = jobs::write_demo(output.folder() / "generated");
      fmt::print(
          "This demo's data is generated, and says nothing about real text. Two sources help "
          "the target and two mislead it.\nIts config is {}\n",
          file.string());
      std::fflush(stdout);
    });
    const config::Study study = load_together(world, world.broadcast(file), options);
    const ExitCode code = jobs::run_job(world, jobs::grid_job(), study, output, threads);
    return code == ExitCode::done ? jobs::run_job(world, jobs::search_job(), study, output, threads)
                                  : code;
  });
}

}  // namespace domsweep::cli
