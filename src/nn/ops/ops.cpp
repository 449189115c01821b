#include "domsweep/nn/ops/ops.hpp"

#include <map>

namespace domsweep::nn::ops {
namespace {

std::map<at::DeviceType, std::shared_ptr<const Kernels>> installed;

}  // namespace

void install(at::DeviceType type, std::shared_ptr<const Kernels> kernels) {
  installed[type] = std::move(kernels);
}

const Kernels& on(const at::Tensor& tensor) { return *installed.at(tensor.device().type()); }

}  // namespace domsweep::nn::ops
