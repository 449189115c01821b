#include "size_up.hpp"

#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/estimate.hpp"
#include "jobs/run.hpp"
#include "jobs/survey.hpp"

namespace domsweep::cli {
namespace {

/// The speed of one of the job's ranks. Empty if it cannot be timed here.
std::optional<sweep::Pace> pace_on_nodes(const Options& options, const jobs::Materials& materials) {
  const config::Slurm& slurm = materials.study.slurm;
  if (options.tflops > 0) return sweep::Pace{.flops_per_second = options.tflops * 1e12};
  if (slurm.gpus > 0) return std::nullopt;
  sweep::Pace pace = jobs::calibrate(materials);
  pace.flops_per_second *= static_cast<double>(slurm.cpus_per_rank);
  return pace;
}

void say_how_long(double seconds, std::size_t ranks, const Options& options,
                  const config::Slurm& slurm) {
  log::info("On {} with {}, it would take about {}, simulated at {}.", count_of(ranks, "rank"),
            slurm.gpus > 0 ? count_of(slurm.nodes * slurm.gpus, "GPU")
                           : count_of(slurm.cpus_per_rank, "CPU core") + (ranks > 1 ? " each" : ""),
            format_duration(seconds),
            options.tflops > 0 ? "the speed given" : "the speed of a core of this machine");
  const double allowed = slurm.seconds * static_cast<double>(slurm.max_requeues + 1);
  if (seconds <= allowed) return;
  log::warn(
      "slurm.time and slurm.max_requeues allow only {}. Ask for more slurm.nodes, slurm.gpus or "
      "slurm.ranks_per_node; `domsweep plan` shows how many can be kept busy",
      format_duration(allowed));
}

}  // namespace

void size_up(const Options& options, const jobs::Job& job, const jobs::Variants& variants,
             const jobs::Output& output) {
  const config::Slurm& slurm = variants.front().slurm;
  const std::size_t ranks = slurm.nodes * slurm.ranks_per_node;
  const cluster::Placement one_core = cluster::place_alone({.kind = "cpu", .threads = 1});
  const bool needs_weights = !options.dry_run || output.exists();
  jobs::Footprint footprint;
  std::optional<double> seconds;
  for (const config::Study& study : variants) {
    const auto materials = jobs::load_materials(
        job, study, needs_weights ? jobs::Weights::fetch : jobs::Weights::skip, {one_core.device});
    if (options.job == jobs::scaling_name) return;
    const auto found = jobs::Survey::of(job, *materials, output);
    footprint += found.footprint;
    const auto pace = found.left() > 0 ? pace_on_nodes(options, *materials) : std::nullopt;
    if (!pace) continue;
    const auto simulated = [&] {
      return jobs::estimate(found.graph, std::bind_front(&jobs::Survey::is_stored, &found), *pace,
                            study.train.ranks_per_trial, {&ranks, 1})
          .front()
          .simulated.seconds;
    };
    seconds = seconds.value_or(0) + (found.outlook ? found.cost_left() / pace->flops_per_second /
                                                         static_cast<double>(ranks)
                                                   : simulated());
  }
  if (footprint.files == 0) return;
  log::info("The work that is planned so far needs {}.", footprint.describe());
  log::info("{}", jobs::describe_checkpoints(footprint, ranks, variants.front()));
  if (seconds) return say_how_long(*seconds, ranks, options, slurm);
  log::info("To estimate its time, give --tflops as `domsweep plan` prints it on a GPU.");
}

}  // namespace domsweep::cli
