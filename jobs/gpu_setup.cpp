#include "jobs/gpu_setup.hpp"

#include "domsweep/cluster/world.hpp"
#include "domsweep/train/self_check.hpp"

namespace domsweep::jobs {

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

}  // namespace domsweep::jobs
