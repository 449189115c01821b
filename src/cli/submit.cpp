#include "commands.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/programs.hpp"
#include "jobs/batch_script.hpp"
#include "jobs/inputs/small_models.hpp"
#include "jobs/scaling.hpp"
#include "size_up.hpp"

namespace domsweep::cli {
namespace {

std::vector<std::string> job_command(const Options& options, const config::Slurm& slurm) {
  const bool on_gpus = options.device == "cuda" || (options.device == "auto" && slurm.gpus > 0);
  if (on_gpus && slurm.gpus == 0)
    throw InputError("--device cuda: set slurm.gpus to the number of GPUs per node");
  if (on_gpus && !nn::gpu_driver()) {
    // A dry run still shows the script, since that needs no GPU.
    const std::string problem =
        "slurm.gpus asks for GPUs, but this build has no CUDA; use DOMSWEEP_ENV=cuda ./run submit";
    if (!options.dry_run) throw InputError("{}", problem);
    log::warn("{}", problem);
  }
  const std::size_t threads = options.threads > 0 ? options.threads : slurm.cpus_per_rank;
  std::vector<std::string> command{this_program(),
                                   options.job,
                                   fs::absolute(options.config),
                                   "--out=" + fs::absolute(options.output_folder()).string(),
                                   on_gpus ? "--device=cuda" : "--device=cpu",
                                   fmt::format("--threads={}", threads)};
  for (const std::string& assignment : options.overrides) command.push_back("--set=" + assignment);
  return command;
}

void require_fit(const config::Study& study, bool is_scaling) {
  const config::Slurm& slurm = study.slurm;
  if (slurm.gpus > 0 && jobs::uses_small_model(study))
    throw InputError("slurm.gpus asks for GPUs, but the small built-in models run on CPUs alone");
  const std::size_t group = study.train.ranks_per_trial;
  const bool shares_trials =
      is_scaling ? std::ranges::count(study.scaling.parallelism, "data") > 0 : group > 1;
  if (shares_trials && slurm.gpus > 0 && slurm.ranks_per_node > slurm.gpus) {
    throw InputError(
        "ranks that share a trial each need a GPU, but slurm.ranks_per_node is {} and slurm.gpus "
        "is {}",
        slurm.ranks_per_node, slurm.gpus);
  }
  if (!is_scaling && slurm.nodes * slurm.ranks_per_node % group != 0) {
    throw InputError(
        "slurm.nodes x slurm.ranks_per_node is {}, and must be a multiple of "
        "train.ranks_per_trial, {}",
        slurm.nodes * slurm.ranks_per_node, group);
  }
}

}  // namespace

ExitCode submit(const Options& options) {
  const jobs::Output output(fs::absolute(options.output_folder()));
  const bool is_scaling = options.job == jobs::scaling_name;
  const std::string name = is_scaling ? options.load().scaling.job : options.job;
  const jobs::Job& job = jobs::job_named(name);
  const jobs::Variants variants = options.load(job);
  const config::Study& study = variants.front();
  if (is_scaling) jobs::require_one_variant(study);
  for (const config::Study& variant : variants) require_fit(variant, is_scaling);
  const std::string launcher = jobs::choose_launcher(study.slurm);

  const fs::path records = output.folder() / "slurm";
  std::map<std::size_t, std::string> scripts;
  for (const std::size_t nodes :
       is_scaling ? study.scaling.nodes : std::vector{study.slurm.nodes}) {
    scripts[nodes] =
        jobs::make_batch_script(study.slurm, {.name = "domsweep-" + options.job,
                                              .nodes = nodes,
                                              .records = records,
                                              .launcher = launcher,
                                              .command = job_command(options, study.slurm),
                                              .one_at_a_time = is_scaling});
  }
  if (options.dry_run) {
    for (const auto& [nodes, script] : scripts) fmt::print("{}", script);
    // The script needs no data, so it may be looked at anywhere.
    reporting_errors([&] { return size_up(options, job, variants, output), ExitCode::done; });
    return ExitCode::done;
  }

  size_up(options, job, variants, output);
  output.prepare();
  fs::create_directories(records);
  for (const auto& [nodes, script] : scripts) {
    const fs::path file = unique_sibling(records / options.job, ".sbatch");
    write_atomically(file, script);
    if (run_program({"sbatch", file}) != 0)
      throw InputError("sbatch refused {}; check [slurm]", file.string());
  }
  fmt::print("Follow it with: domsweep status {}\n", output.folder().string());
  return ExitCode::done;
}

}  // namespace domsweep::cli
