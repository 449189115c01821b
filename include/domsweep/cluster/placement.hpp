#pragma once

#include <span>

#include "domsweep/cluster/ranks.hpp"
#include "domsweep/nn/gpu.hpp"

namespace domsweep::cluster {

struct DeviceRequest {
  std::string kind = "auto";                ///< Or "cpu" or "cuda".
  std::optional<at::ScalarType> precision;  ///< By default, the fastest that the device has.
  bool fp32_on_cpu = false;                 ///< Even if `precision` is not set.
  bool cuda_graphs = true;
  int threads = 0;  ///< 0: this rank's share of its node's physical cores.
};

struct Placement {
  nn::Device device;
  int threads = 1;
  bool may_split_threads = false;  ///< Among tasks, if neither the user nor Slurm set them.
  int nodes = 1;
  std::size_t ranks_on_gpu = 1;
  std::size_t free_gpu_bytes = 0;  ///< Before any task.
};

/// Collective. With "auto", all ranks use GPUs if rank 0 sees one.
Placement place_rank(const Ranks& world, DeviceRequest request);

/// For a process outside MPI. The default is one thread.
Placement place_alone(DeviceRequest request);

/// Why no GPU is available, and what to try.
std::string_view why_no_gpu();

/// Which of the GPUs that it sees a rank takes. That works whether Slurm shows a rank one GPU or
/// all, and spreads ranks that outnumber them. Throws InputError if there is none.
int choose_gpu(int rank_on_node, int visible_gpus);

/// `identities` has each rank's GPU. Throws InputError if two are equal, since NCCL cannot sum
/// within one GPU.
void require_own_gpus(std::span<const std::string> identities);

}  // namespace domsweep::cluster
