#include "cpu_kernels.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <malloc.h>
#include <omp.h>

#include <algorithm>
#include <limits>

#include "onednn.hpp"

namespace domsweep::nn {

void ops::CpuKernels::share_threads() const {
  const int share = std::max(1, threads_ / std::max(1, RunningTask::count()));
  if (at::get_num_threads() != share) omp_set_num_threads(share);
}

CpuProducts best_cpu_products() {
  if (!ops::CpuKernels::can_use_bf16()) return CpuProducts::fp32;
  return ops::onednn::has_amx() ? CpuProducts::onednn : CpuProducts::bf16;
}

Device open_cpu(int threads, CpuProducts products) {
  at::set_num_threads(threads);

  // The moments of rarely seen words decay into denormals, which many CPUs handle slowly.
  at::parallel_for(0, threads, 1,
                   [](std::int64_t, std::int64_t) { at::Context::setFlushDenormal(true); });

  // Keep freed activations in the heap. Otherwise each step maps and faults them in afresh.
  constexpr int largest_allowed_threshold = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_allowed_threshold);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  mallopt(M_ARENA_MAX, 1);  // A thread's own arena would give them back all the same.

  ops::install(at::kCPU, std::make_shared<ops::CpuKernels>(threads, products),
               std::make_shared<ops::CpuKernels>(threads, CpuProducts::fp32));
  if (products == CpuProducts::fp32) return {};
  const std::string arithmetic =
      products == CpuProducts::bf16 ? "bf16 products" : "bf16 products by oneDNN";
  return {.name = "CPU (" + arithmetic + ")", .arithmetic = arithmetic};
}

}  // namespace domsweep::nn
