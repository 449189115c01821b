#include "cuda_kernels.cuh"

namespace domsweep::nn::ops::cuda {

template std::shared_ptr<const Kernels> make_kernels<float>(const FastPaths&);

}  // namespace domsweep::nn::ops::cuda
