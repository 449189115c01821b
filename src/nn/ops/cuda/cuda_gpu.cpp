#include <ATen/Context.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>
#include <fmt/format.h>

#include "cuda_kernels.hpp"

namespace domsweep::nn {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

Card describe_card(c10::DeviceIndex index) {
  at::globalContext().lazyInitDevice(at::kCUDA);
  const cudaDeviceProp& card = *at::cuda::getDeviceProperties(index);
  int driver = 0;
  C10_CUDA_CHECK(cudaDriverGetVersion(&driver));
  return {.name = card.name,
          .identity = std::string(card.uuid.bytes, sizeof card.uuid.bytes),
          .capability = (10 * card.major) + card.minor,
          .software = fmt::format("CUDA {}, on a driver for {}", version_text(CUDART_VERSION),
                                  version_text(driver)),
          .place = {at::kCUDA, index}};
}

class CudaGpu final : public Gpu {
 public:
  explicit CudaGpu(c10::DeviceIndex index) : Gpu(describe_card(index)), index_(index) {
    c10::cuda::set_device(index);
    // A thread that waits for the card then sleeps, and leaves its core to the rank's other trials.
    C10_CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    // Graphs cannot be recorded on the default stream.
    for (std::size_t i = 0; i < most_streams; ++i)
      streams_.push_back(c10::cuda::getStreamFromPool(/*isHighPriority=*/false, index));
  }

  Memory memory() const override {
    Memory memory;
    C10_CUDA_CHECK(cudaMemGetInfo(&memory.free_bytes, &memory.total_bytes));
    memory.peak_bytes =
        c10::cuda::CUDACachingAllocator::getDeviceStats(index_).reserved_bytes[0].peak;
    return memory;
  }

  std::optional<std::string> fault() const override {
    const cudaError_t status = cudaStreamSynchronize(streams_[current_stream()]);
    if (status == cudaSuccess) return std::nullopt;
    return cudaGetErrorString(status);
  }

 private:
  std::shared_ptr<const ops::Kernels> make_kernels(at::ScalarType precision,
                                                   const FastPaths& paths) const override {
    if (precision == at::kBFloat16) return ops::cuda::make_kernels<at::BFloat16>(paths);
    if (precision == at::kHalf) return ops::cuda::make_kernels<at::Half>(paths);
    return ops::cuda::make_kernels<float>(paths);
  }

  void bind_thread(std::size_t stream) const override {
    c10::cuda::set_device(index_);
    c10::cuda::setCurrentCUDAStream(streams_.at(stream));
    // A new thread's first product may be in a capture, where these cannot be made.
    at::cuda::getCurrentCUDABlasHandle();
    at::cuda::getCurrentCUDABlasLtHandle();
    at::cuda::getCUDABlasLtWorkspace();
  }

  c10::DeviceIndex index_;
  std::vector<c10::cuda::CUDAStream> streams_;
};

}  // namespace

GpuDriver cuda_driver() {
  return {.count = [] { return static_cast<int>(c10::cuda::device_count()); },
          .find = [](int index) -> std::shared_ptr<const Gpu> {
            return std::make_shared<CudaGpu>(static_cast<c10::DeviceIndex>(index));
          }};
}

}  // namespace domsweep::nn
