#include "cpu_kernels.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <malloc.h>

#include <limits>

#include "domsweep/nn/device.hpp"

namespace domsweep::nn {

bool cpu_has_bf16() { return ops::CpuKernels::can_use_bf16(); }

Device open_cpu(int threads, bool allow_bf16) {
  at::set_num_threads(threads);

  // The moments of rarely seen words decay into denormals, which many CPUs handle slowly.
  at::parallel_for(0, threads, 1,
                   [](std::int64_t, std::int64_t) { at::Context::setFlushDenormal(true); });

  // Keep freed activations in the heap. Otherwise each step maps and faults them in afresh.
  constexpr int largest_allowed_threshold = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_allowed_threshold);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());

  const bool bf16 = allow_bf16 && cpu_has_bf16();
  ops::install(at::kCPU, std::make_shared<ops::CpuKernels>(bf16));
  return bf16 ? Device{.name = "CPU (bf16 products)", .arithmetic = "bf16 products"} : Device();
}

}  // namespace domsweep::nn
