#include "domsweep/nn/ops/ops.hpp"

#include <map>

namespace domsweep::nn::ops {
namespace {

struct Installed {
  std::shared_ptr<const Kernels> working;
  std::shared_ptr<const Kernels> in_fp32;
};

std::map<at::DeviceType, Installed> installed;

}  // namespace

void install(at::DeviceType type, std::shared_ptr<const Kernels> working,
             std::shared_ptr<const Kernels> in_fp32) {
  installed[type] = {std::move(working), std::move(in_fp32)};
}

const Kernels& on(const at::Tensor& tensor) {
  const Installed& kernels = installed.at(tensor.device().type());
  return Fp32Products::are_wanted() ? *kernels.in_fp32 : *kernels.working;
}

}  // namespace domsweep::nn::ops
