#pragma once

#include <ATen/core/Tensor.h>

#include <string>

namespace domsweep::nn {

struct Device {
  at::Device place = at::kCPU;
  at::ScalarType precision = at::kFloat;  ///< Of activations, and of the weights that they meet.
  std::string name = "CPU";
  std::string identity;  ///< Of a GPU: equal in two processes only if they share the card.

  /// Memory follows this and not the batch size. Matrix products are at full speed below it.
  std::size_t tokens_per_pass = 2048;

  bool bf16_products = false;  ///< On a CPU, whose activations stay in fp32.

  /// As the keys of tasks have it.
  std::string_view arithmetic() const {
    if (bf16_products) return "bf16 products";
    return precision == at::kFloat ? "fp32" : "bf16";
  }
  void assume_arithmetic(std::string_view other) {
    bf16_products = other == "bf16 products";
    precision = other == "bf16" ? at::kBFloat16 : at::kFloat;
  }

  at::TensorOptions fp32() const { return at::TensorOptions(place).dtype(at::kFloat); }

  /// A host tensor that this device can copy from while the host goes on.
  at::Tensor staged(const at::Tensor& host) const {
    return place.is_cpu() ? host : host.pin_memory();
  }
  at::Tensor upload(const at::Tensor& host) const {
    return staged(host).to(place, host.scalar_type(), /*non_blocking=*/true);
  }
};

bool cpu_has_bf16();

/// Sets this process's threads, and how it reuses memory. The layers' products are in bf16 if that
/// is allowed and the CPU has it.
Device open_cpu(int threads, bool allow_bf16 = false);

#ifdef DOMSWEEP_CUDA
inline constexpr bool built_with_cuda = true;
#else
inline constexpr bool built_with_cuda = false;
#endif

// These two exist only if `built_with_cuda`.

int count_gpus();

/// Makes the GPU this thread's own. It works in bf16 if that is allowed and the card has it.
Device open_gpu(int index, bool allow_bf16);

}  // namespace domsweep::nn
