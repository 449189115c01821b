#pragma once

#include <span>
#include <string>

#include "domsweep/config/cluster.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep::jobs {

struct Submission {
  std::string name;
  std::size_t nodes = 1;
  fs::path records;      ///< Absolute. The job's log and its records of restarts go here.
  std::string launcher;  ///< "srun", "mpirun" or shell words.
  std::vector<std::string> command;  ///< Without the launcher.
  bool one_at_a_time = false;        ///< Among the user's jobs of this name.
};

/// Resolves slurm.launcher for this site. Throws InputError if it needs PMIx and srun has none.
std::string choose_launcher(const config::Slurm& slurm);

/// Fills in the template, with each word of the command shell-quoted.
std::string make_batch_script(const config::Slurm& slurm, const Submission& submission);

}  // namespace domsweep::jobs
