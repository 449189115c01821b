#pragma once

#include <mpi.h>

#include "domsweep/cluster/ranks.hpp"

namespace domsweep::cluster {

/// MPI's default error handler ends the job, naming the call, so no status needs checking.
struct Ranks::Communicator {
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() {
    if (handle != MPI_COMM_WORLD) MPI_Comm_free(&handle);
  }

  /// Starts a non-blocking call, and sleeps until it ends.
  void complete(const std::function<void(MPI_Comm, MPI_Request*)>& start) const;

  MPI_Comm handle = MPI_COMM_WORLD;
  std::optional<train::Deadline> deadline;
};

}  // namespace domsweep::cluster
