#pragma once

#include <ATen/core/Tensor.h>

#include <memory>

#include "nn/ops/cpu/integer_product.hpp"

/// Matrix products for the instructions that our own kernels lack. They run on any CPU.
namespace domsweep::nn::ops::onednn {

bool has_amx();
bool has_vnni();

/// result = left x right + addend, with the factors rounded to bf16 where the CPU has AMX.
void multiply(const at::Tensor& result, const at::Tensor& left, const at::Tensor& right,
              const at::Tensor& addend);

/// The weights are int8 [outputs, inputs].
std::unique_ptr<IntegerProduct> make_integer_product(const at::Tensor& weights);

}  // namespace domsweep::nn::ops::onednn
