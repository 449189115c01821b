#pragma once

#include "domsweep/nn/gpu.hpp"
#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::nn::ops::cuda {

/// For float, at::Half and at::BFloat16, each in a file of its own so that they compile side by
/// side.
template <class T>
std::shared_ptr<const Kernels> make_kernels(const FastPaths& paths);

/// libtorch's FlashAttention, forward only.
bool suits_flash(const Attention& attention);
Attended flash_attend(const Attention& attention);

std::unique_ptr<Recorder> make_graph_recorder();

}  // namespace domsweep::nn::ops::cuda
