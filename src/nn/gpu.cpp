#include "domsweep/nn/gpu.hpp"

#include "domsweep/core/error.hpp"

namespace domsweep::nn {
namespace {

constexpr int capability_of_v100 = 70;
constexpr int capability_of_a100 = 80;  // The first with bf16 and FlashAttention.

thread_local std::size_t stream_of_thread = 0;

const char* name_of(at::ScalarType precision) {
  if (precision == at::kFloat) return "fp32";
  return precision == at::kHalf ? "fp16" : "bf16";
}

}  // namespace

Gpu::Gpu(Card card) : card_(std::move(card)) {
  if (card_.capability >= capability_of_v100) return;
  throw InputError(
      "the {} has compute capability {}.{}, and domsweep needs 7.0, as from the V100 on; use "
      "--device cpu",
      card_.name, card_.capability / 10, card_.capability % 10);
}

Device Gpu::open(std::optional<at::ScalarType> precision, FastPaths paths) const {
  const bool recent = card_.capability >= capability_of_a100;
  const at::ScalarType working = precision.value_or(recent ? at::kBFloat16 : at::kHalf);
  paths.tensor_core_attention &= working != at::kFloat;
  paths.flash_attention &= working != at::kFloat && recent;
  use_stream(0);
  ops::install(
      card_.place.type(), make_kernels(working, paths),
      make_kernels(at::kFloat, {.flash_attention = false, .tensor_core_attention = false}));
  return {.place = card_.place,
          .precision = working,
          .name = fmt::format("{} in {}", card_.name, name_of(working)),
          .arithmetic = fmt::format("{} on a GPU", name_of(working)),
          .tokens_per_pass = 16384,
          .gpu = shared_from_this(),
          .fast_paths = paths};
}

void Gpu::use_stream(std::size_t stream) const {
  bind_thread(stream);
  stream_of_thread = stream;
}

std::size_t Gpu::current_stream() { return stream_of_thread; }

std::optional<GpuDriver>& gpu_driver() {
  static std::optional<GpuDriver> driver = []() -> std::optional<GpuDriver> {
    if constexpr (built_with_cuda) return cuda_driver();
    return std::nullopt;
  }();
  return driver;
}

}  // namespace domsweep::nn
