#include "jobs/gpu_setup.hpp"

#include <algorithm>

#include "domsweep/cluster/world.hpp"
#include "domsweep/train/self_check.hpp"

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

}  // namespace

std::vector<std::string> check_gpu(Materials& materials, const cluster::Placement& placement) {
  if (!placement.device.gpu) return {};
  const train::CheckedModel model{materials.models.task.config,
                                  std::bind_front(&Problem::make_encoder_model, materials.problem)};
  try {
    train::CheckedGpu checked =
        train::check_gpu(placement.device, model, [&] { return nn::open_cpu(placement.threads); });
    materials.compute.device = checked.device;
    for (std::string& warning : checked.warnings)
      warning = fmt::format("on {}, {}", cluster::host_name(), warning);
    return checked.warnings;
  } catch (const DeviceFault& fault) {
    throw DeviceFault(
        "on {}, {}. Nothing was computed on it. Use another card or --device cpu; `domsweep "
        "doctor` prints what a bug report needs",
        cluster::host_name(), fault.what());
  }
}

std::size_t count_workers(const Materials& materials, const cluster::Placement& placement) {
  const config::Train& train = materials.study.train;
  const nn::Device& device = materials.compute.device;
  if (!device.gpu || !device.fast_paths.several_streams || train.ranks_per_trial > 1) return 1;
  std::size_t trials = train.trials_per_gpu;
  if (trials == 0) {
    constexpr double usable_share = 0.8;
    const double room = usable_share * static_cast<double>(placement.free_gpu_bytes);
    trials = std::min(trials_that_fill_a_card,
                      static_cast<std::size_t>(room / bytes_per_trial(materials)));
  }
  return std::clamp<std::size_t>(trials / placement.ranks_on_gpu, 1, nn::Gpu::most_streams);
}

}  // namespace domsweep::jobs
