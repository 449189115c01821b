#pragma once

#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::nn::ops::cuda {

/// For fp32 or bf16.
const Kernels& kernels_for(at::ScalarType precision);

/// libtorch's FlashAttention, for bf16. Its dropout comes from the GPU's own generator.
Attended flash_attend(const Attention& attention);
AttentionGradients flash_attend_backward(const Attention& attention, const Attended& forward,
                                         const at::Tensor& gradient);
void seed_flash_dropout(std::uint64_t seed);

std::unique_ptr<Recorder> make_graph_recorder();

}  // namespace domsweep::nn::ops::cuda
