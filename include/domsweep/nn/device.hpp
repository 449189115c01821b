#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <memory>
#include <string>

namespace domsweep::nn {

class Gpu;

/// What a GPU can do without. None changes a result by more than rounding.
struct FastPaths {
  bool graphs = true;
  bool flash_attention = true;
  bool tensor_core_attention = true;
  bool several_streams = true;
};

/// Every value of `Device::arithmetic`.
inline constexpr std::array arithmetics{"fp32",          "bf16 products", "bf16 products by oneDNN",
                                        "fp32 on a GPU", "bf16 on a GPU", "fp16 on a GPU"};

struct Device {
  at::Device place = at::kCPU;
  at::ScalarType precision = at::kFloat;  ///< The working one: of the factors of matrix products.
  std::string name = "CPU";

  /// Part of the tasks' keys, so that no kind of device is ever given another's results.
  std::string arithmetic = "fp32";

  /// Memory follows this and not the batch size. Matrix products are at full speed below it.
  std::size_t tokens_per_pass = 2048;

  std::shared_ptr<const Gpu> gpu;  ///< Null for a CPU.
  FastPaths fast_paths;            ///< Of a GPU.

  at::TensorOptions fp32() const { return at::TensorOptions(place).dtype(at::kFloat); }

  /// A host tensor that this device can copy from while the host goes on.
  at::Tensor staged(const at::Tensor& host) const {
    return place.is_cpu() ? host : host.pin_memory();
  }
  at::Tensor upload(const at::Tensor& host) const {
    return staged(host).to(place, host.scalar_type(), /*non_blocking=*/true);
  }
};

/// How a CPU computes the layers' matrix products. One that has a way has the earlier ones too.
enum class CpuProducts : char {
  fp32,
  bf16,
  onednn,  ///< In bf16 on Intel's AMX, which our kernel cannot use. Elsewhere it is in fp32.
};

CpuProducts best_cpu_products();

/// Sets this process's threads, and how it reuses memory.
Device open_cpu(int threads, CpuProducts products = CpuProducts::fp32);

}  // namespace domsweep::nn
