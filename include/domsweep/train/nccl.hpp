#pragma once

#include "domsweep/train/team.hpp"
#include "domsweep/train/watchdog.hpp"

/// These exist only if `nn::built_with_cuda`. They know nothing of MPI: the caller carries the id.
namespace domsweep::train {

std::string new_nccl_id();

/// Collective, among ranks that have each opened a GPU of their own.
std::unique_ptr<AllReduce> join_nccl(const std::string& id, int rank, int size, Deadline deadline);

}  // namespace domsweep::train
