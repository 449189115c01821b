// domsweep with one simulated GPU, for the system tests. The environment sets it up.

#include <filesystem>

#include "device/simulated_gpu.hpp"
#include "domsweep/cli/cli.hpp"
#include "domsweep/core/environment.hpp"

namespace domsweep::simulated {
namespace {

std::shared_ptr<const nn::Gpu> find_gpu(int /*index*/) {
  const auto number = [](const char* name, int usual) {
    return std::stoi(environment_variable(name).value_or(std::to_string(usual)));
  };
  Settings settings{.fault = fault_named(environment_variable("GPU_FAULT").value_or("none")),
                    .steps_before_fault = number("GPU_STEPS_BEFORE_FAULT", 0),
                    .capability = number("GPU_CAPABILITY", 90),
                    .free_bytes = static_cast<std::size_t>(number("GPU_MEGABYTES", 16'000)) << 20};
  // Only the process that takes this file away has the fault.
  if (const auto token = environment_variable("GPU_FAULT_TOKEN")) {
    if (!std::filesystem::remove(*token)) settings.fault = Fault::none;
  }
  return std::make_shared<Gpu>(settings);
}

}  // namespace
}  // namespace domsweep::simulated

int main(int argc, char** argv) {
  domsweep::nn::gpu_driver() = {[] { return 1; }, domsweep::simulated::find_gpu};
  return domsweep::cli::main(argc, argv);
}
