#include <sys/utsname.h>

#include "commands.hpp"
#include "domsweep/cluster/launch.hpp"
#include "domsweep/cluster/world.hpp"
#include "domsweep/core/environment.hpp"
#include "domsweep/core/programs.hpp"
#include "domsweep/core/stopwatch.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/nn/classifier.hpp"
#include "domsweep/nn/mean_classifier.hpp"
#include "domsweep/nn/span_finder.hpp"
#include "domsweep/nn/tagger.hpp"
#include "domsweep/train/self_check.hpp"
#include "jobs/outputs/versions.hpp"

namespace domsweep::cli {
namespace {

template <class Head, auto... columns>
train::CheckedModel model_of(nn::Architecture architecture, std::int64_t head_width) {
  return {
      {.architecture = architecture,
       .token_types = architecture == nn::Architecture::bert ? 2 : 0,
       .width = 12 * head_width,
       .heads = 12,
       .inner_width = 48 * head_width},
      [](const nn::EncoderConfig& config) { return std::make_unique<Head>(config, columns...); }};
}

/// Every kind of layer and every head.
void check_precision(const nn::Device& device) {
  const Stopwatch checking;
  double share_of_tolerance = 0;
  for (const train::CheckedModel& model :
       {model_of<nn::Classifier, 5>(nn::Architecture::bert, 64),
        model_of<nn::Tagger, 9>(nn::Architecture::roberta, 32),
        model_of<nn::SpanFinder>(nn::Architecture::distilbert, 64),
        model_of<nn::MeanClassifier, 5>(nn::Architecture::modernbert, 64),
        model_of<nn::Classifier, 5, nn::Loss::sigmoid>(nn::Architecture::mpnet, 64)}) {
    const train::CheckedGpu checked =
        train::check_gpu(device, model, [] { return nn::open_cpu(1); });
    for (const std::string& warning : checked.warnings) fmt::print("  warning: {}\n", warning);
    share_of_tolerance = std::max(share_of_tolerance, checked.share_of_tolerance);
  }
  fmt::print("  ok: {} gives the CPU's results, within {:.1f}% of the tolerance ({:.1f} s)\n",
             device.name, 100 * share_of_tolerance, checking.seconds());
}

bool check_gpu(int index) {
  try {
    const auto gpu = nn::gpu_driver()->find(index);
    const nn::Card& card = gpu->card();
    const nn::Gpu::Memory memory = gpu->memory();
    fmt::print("  GPU {}: {}, compute capability {}.{}, {} of {} MB free; {}\n", index, card.name,
               card.capability / 10, card.capability % 10, with_commas(memory.free_bytes >> 20),
               with_commas(memory.total_bytes >> 20), card.software);
    check_precision(gpu->open());
    check_precision(gpu->open(at::kFloat));
    return true;
  } catch (const std::exception& error) {
    fmt::print("  FAILED: GPU {}: {}\n", index, first_line(error));
    return false;
  }
}

bool check_gpus() {
  fmt::print("GPUs\n");
  const int count = nn::gpu_driver() ? nn::gpu_driver()->count() : 0;
  if (count == 0) fmt::print("  None: {}\n", cluster::why_no_gpu());
  bool all_passed = true;
  for (int index = 0; index < count; ++index) all_passed &= check_gpu(index);
  return all_passed;
}

/// Only `submit` needs Slurm, so nothing here is a failure.
void check_slurm() {
  const auto works = [](const std::string& command) {
    return run_program({"sh", "-c", "if " + command + "; then exit 0; fi; exit 1"}) == 0;
  };
  fmt::print("Slurm\n");
  if (!works("command -v sbatch >/dev/null")) {
    fmt::print("  Not installed; only `submit` needs it\n");
  } else if (!works("timeout 10 scontrol ping >/dev/null 2>&1")) {
    fmt::print("  warning: its controller does not answer; see `scontrol ping`\n");
  } else if (cluster::srun_lacks_pmix()) {
    fmt::print("  srun cannot load PMIx, so `submit` will use mpirun\n");
  } else {
    works("echo \"  ok: $(sbatch --version) answers, and srun has PMIx\"");
  }
}

/// False if a GPU fails.
bool describe_machine() {
  fmt::print("{}\nMachine\n", jobs::describe_versions());
  utsname system{};
  ::uname(&system);
  fmt::print("  {}: {} {}, {}; the CPU trains with {}\n", system.nodename, system.sysname,
             system.release, system.machine, nn::open_cpu(1, nn::best_cpu_products()).arithmetic);
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS", "SLURM_JOB_ID"}) {
    if (const auto value = environment_variable(name)) fmt::print("  {}={}\n", name, *value);
  }
  const bool gpus_passed = check_gpus();
  check_slurm();
  return gpus_passed;
}

ExitCode check_as_rank(bool mpi_only) {
  cluster::prepare_rank();
  const cluster::World world;
  const ExitCode code = reporting_errors(
      [&] {
        cluster::refuse_separate_worlds(world.size());
        const bool gpus_passed = mpi_only || !world.is_root() || describe_machine();
        auto sum = static_cast<float>(world.rank() + 1);
        world.sum({&sum, 1});
        if (std::lround(sum) != world.size() * (world.size() + 1L) / 2)
          throw Error("a sum over MPI came out wrong");
        if (world.is_root())
          fmt::print("MPI\n  ok: a sum over {} is right\n", count_of(world.size(), "rank"));
        return gpus_passed ? ExitCode::done : ExitCode::failed;
      },
      world.is_root());
  return cluster::hand_to_launcher(code);
}

}  // namespace

ExitCode doctor(const Options& options) {
  if (cluster::was_launched()) return check_as_rank(options.mpi_only);
  cluster::refuse_separate_worlds(1);
  const bool gpus_passed = describe_machine();
  const std::vector<std::string> arguments{"doctor", "--mpi-only"};
  const bool mpi_passed = cluster::launch_local_ranks(2, arguments) == ExitCode::done;
  if (!mpi_passed) fmt::print("MPI\n  FAILED: two ranks on this machine could not sum\n");
  return gpus_passed && mpi_passed ? ExitCode::done : ExitCode::failed;
}

}  // namespace domsweep::cli
