#pragma once

#include <span>
#include <string>
#include <vector>

#include "domsweep/core/error.hpp"

namespace domsweep::cluster {

/// LLVM's OpenMP keeps a file for each process id, and dies of SIGBUS on an empty one that a killed
/// process left. Call this before any OpenMP.
void remove_stale_openmp_registration();

/// Whether mpirun or srun started this process as a rank.
bool was_launched();

/// The mpirun that this program was built with, and its options for a Slurm allocation.
std::vector<std::string> mpirun_on_nodes(std::size_t nodes, std::size_t ranks_per_node);

/// Whether srun is here and cannot load its PMIx plugin. `srun --mpi=list` names it even then.
bool srun_lacks_pmix();

/// Runs this program again with `arguments`, as `ranks` ranks on this machine, and waits for them.
ExitCode launch_local_ranks(int ranks, std::span<const std::string> arguments);

/// What a rank should exit with. One of `launch_local_ranks` tells its code to that function and
/// exits with 0, since mpirun would bury our message under a notice of its own.
ExitCode hand_to_launcher(ExitCode code);

/// Call before MPI starts.
void prepare_rank();

/// SIGINT, SIGTERM and SIGUSR1 then ask for a stop, and a second SIGINT ends the process.
void stop_on_signals();

/// Throws InputError if srun started several tasks that MPI did not join into one world.
void refuse_separate_worlds(int world_size);

}  // namespace domsweep::cluster
