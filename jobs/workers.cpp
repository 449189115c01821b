#include "jobs/workers.hpp"

#include <algorithm>
#include <fstream>

#include "jobs/footprint.hpp"

namespace domsweep::jobs {
namespace {

/// One trial's small kernels leave most of a card idle, and its Adam step leaves the tensor cores
/// idle. This number is a guess, which tests/bench/trials.py can check.
constexpr std::size_t trials_that_fill_a_card = 3;

/// Generous, since too many trials would fail where too few are only slower.
double bytes_per_trial(const Materials& materials) {
  const nn::EncoderConfig& config = materials.models.task.config;
  const config::Train& train = materials.study.train;
  const nn::Device& device = materials.compute.device;
  const auto value_bytes = static_cast<double>(c10::elementSize(device.precision));

  // Weights as trained, as stored and at their best; gradients; two moments; two working copies.
  const double per_parameter = (6 * sizeof(float)) + (2 * value_bytes);
  const double per_token_and_layer =
      value_bytes * static_cast<double>((8 * config.width) + config.inner_width);
  const std::size_t accumulation =
      std::ranges::max(train.settings, {}, &config::Setting::gradient_accumulation)
          .gradient_accumulation;
  const std::size_t tokens = std::min(
      device.tokens_per_pass, train.batch_size * accumulation * materials.models.task.max_length);
  // A pass's tape is there twice, eagerly and in graphs. Scoring holds about three layers' worth.
  const std::size_t token_layers =
      (2 * tokens * (config.layers + 2)) + (3 * device.tokens_per_pass);
  return (per_parameter * static_cast<double>(materials.task_model.network()->layout().size())) +
         (per_token_and_layer * static_cast<double>(token_layers));
}

std::size_t workers_on_gpu(const Materials& materials, const cluster::Placement& placement) {
  const config::Train& train = materials.study.train;
  if (!materials.compute.device.fast_paths.several_streams) return 1;
  std::size_t trials = train.trials_per_gpu;
  if (trials == 0) {
    constexpr double usable_share = 0.8;
    const double room = usable_share * static_cast<double>(placement.free_gpu_bytes);
    trials = std::min(trials_that_fill_a_card,
                      static_cast<std::size_t>(room / bytes_per_trial(materials)));
  }
  return std::clamp<std::size_t>(trials / placement.ranks_on_gpu, 1, nn::Gpu::most_streams);
}

/// What the system could give without swapping, within a container's limit.
double available_bytes() {
  double kilobytes = 0;
  std::ifstream figures("/proc/meminfo");
  for (std::string word; figures >> word;) {
    if (word == "MemAvailable:") figures >> kilobytes;
  }
  double limit = 0;  // It stays so if the file is missing, or says "max".
  std::ifstream("/sys/fs/cgroup/memory.max") >> limit;
  return limit > 0 ? std::min(limit, 1024 * kilobytes) : 1024 * kilobytes;
}

/// One task per core is faster than one task on all cores, whose threads wait for each other. It is
/// far faster if another program takes a core.
std::size_t workers_on_cpu(const Materials& materials, const cluster::Placement& placement) {
  constexpr double usable_share = 0.5;
  constexpr int most_workers = 64;
  if (!placement.may_split_threads) return 1;
  const auto fit =
      static_cast<std::size_t>(usable_share * available_bytes() / bytes_of_a_task(materials));
  return std::clamp<std::size_t>(fit, 1, std::min(placement.threads, most_workers));
}

}  // namespace

std::size_t count_workers(const Materials& materials, const cluster::Placement& placement) {
  if (materials.study.train.ranks_per_trial > 1) return 1;
  return placement.device.gpu ? workers_on_gpu(materials, placement)
                              : workers_on_cpu(materials, placement);
}

}  // namespace domsweep::jobs
