#pragma once

#include <cstddef>
#include <string>
#include <vector>

/// The sections that say where a study runs, and change none of its results.
namespace domsweep::config {

struct Slurm {
  /// As "--partition=gpu", each checked to be one word. Those that follow from the job are not
  /// here.
  std::vector<std::string> options;
  std::size_t nodes = 1;
  std::size_t gpus = 0;  ///< Per node.
  std::size_t ranks_per_node = 1;
  std::size_t cpus_per_rank = 1;
  double seconds = 0;  ///< The time limit of each run, before it is requeued.
  std::size_t warning_seconds = 0;
  std::size_t max_restarts = 0;
  std::size_t max_requeues = 0;
  std::vector<std::string> setup;  ///< Lines of shell.
  std::string launcher;            ///< "auto", "srun", "mpirun", or shell words.
  std::string script_template;     ///< A path, or empty for slurm/job.sbatch.
};

struct Scaling {
  std::string job;
  std::vector<std::string> modes;        ///< "strong", "weak"
  std::vector<std::string> parallelism;  ///< "sweep", "data"
  std::vector<std::size_t> ranks;
  std::vector<std::size_t> nodes;
};

}  // namespace domsweep::config
