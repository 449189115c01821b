#include "domsweep/nn/ops/ops.hpp"

#include <map>

namespace domsweep::nn::ops {
namespace {

std::map<at::DeviceType, const Kernels*> installed;

}  // namespace

void install(at::DeviceType type, const Kernels& kernels) { installed[type] = &kernels; }

const Kernels& on(const at::Tensor& tensor) { return *installed.at(tensor.device().type()); }

}  // namespace domsweep::nn::ops
