#include "cuda_kernels.cuh"

namespace domsweep::nn::ops::cuda {

template std::shared_ptr<const Kernels> make_kernels<at::BFloat16>(const FastPaths&);

}  // namespace domsweep::nn::ops::cuda
