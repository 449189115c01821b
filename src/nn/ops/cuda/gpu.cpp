#include <ATen/Context.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <c10/cuda/CUDAStream.h>
#include <fmt/format.h>

#include "cuda_kernels.hpp"
#include "domsweep/nn/device.hpp"

namespace domsweep::nn {

int count_gpus() { return c10::cuda::device_count(); }

Device open_gpu(int index, bool allow_bf16) {
  constexpr int first_generation_with_bf16 = 8;
  const auto number = static_cast<c10::DeviceIndex>(index);
  at::globalContext().lazyInitDevice(at::kCUDA);
  c10::cuda::set_device(number);
  // Graphs cannot be recorded on the default stream.
  c10::cuda::setCurrentCUDAStream(c10::cuda::getStreamFromPool(/*isHighPriority=*/false, number));

  const cudaDeviceProp& card = *at::cuda::getDeviceProperties(number);
  const bool bf16 = allow_bf16 && card.major >= first_generation_with_bf16;
  Device device{.place = {at::kCUDA, number},
                .precision = bf16 ? at::kBFloat16 : at::kFloat,
                .name = fmt::format("{} in {}", card.name, bf16 ? "bf16" : "fp32"),
                .identity = std::string(card.uuid.bytes, sizeof card.uuid.bytes),
                .tokens_per_pass = 16384};
  ops::install(at::kCUDA, ops::cuda::kernels_for(device.precision));
  return device;
}

}  // namespace domsweep::nn
