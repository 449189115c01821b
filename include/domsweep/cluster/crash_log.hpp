#pragma once

#include <map>
#include <span>
#include <string>

#include "domsweep/core/files.hpp"

namespace domsweep::cluster {

/// Which tasks a rank was running when it died, kept across the restarts of one Slurm job.
///
/// A killed process says nothing, and the launcher then kills all others too. So each rank has a
/// parent that only waits, and is the first to know: it leaves a file named for each task.
class CrashLog {
 public:
  /// Keeps no log.
  CrashLog() = default;

  /// Forks, and returns in the child alone. Call it before MPI or any thread starts.
  explicit CrashLog(const fs::path& folder);

  /// Empty between tasks.
  void note_running(std::size_t worker, std::string_view task) const;

  /// Whether it was running at any death.
  bool suspects(const std::string& task) const { return deaths_.contains(task); }
  bool keeps_killing(const std::string& task) const;

 private:
  std::span<char> running_;  ///< Memory shared with the parent: a name for each worker.
  std::map<std::string, int> deaths_;
};

}  // namespace domsweep::cluster
