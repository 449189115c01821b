#pragma once

#include "domsweep/cluster/ranks.hpp"

namespace domsweep::cluster {

/// All MPI ranks of this job; without a launcher, this process alone. It must outlive any others.
class World : public Ranks {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// Ends every rank, as a crash would. A rerun resumes the job.
  [[noreturn]] static void abort(const std::string& reason);

 private:
  static std::shared_ptr<const Communicator> start_mpi();
};

std::string host_name();

/// As "Open MPI v5.0.8". MPI need not have started.
std::string mpi_version();

}  // namespace domsweep::cluster
