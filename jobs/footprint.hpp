#pragma once

#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// What a job takes besides time, roughly. Sizes are in bytes.
struct Footprint {
  /// `is_left` tells the tasks that have yet to run.
  static Footprint of(const Materials& materials, const sweep::TaskGraph& graph,
                      const std::function<bool(sweep::TaskId)>& is_left);

  /// For work run one after the other: disk adds up, and memory takes the peak.
  Footprint& operator+=(const Footprint& other);

  /// The disk and memory, in words.
  std::string describe() const;

  std::size_t files = 0;
  double disk = 0;
  double memory = 0;      ///< Of a rank on CPUs, at its peak.
  double checkpoint = 0;  ///< Of one stopped fine-tune.
};

/// The most memory that one task with a model takes on a CPU.
double bytes_of_a_task(const Materials& materials);

/// How much these ranks checkpoint at Slurm's time-limit warning, and the write speed that needs.
std::string describe_checkpoints(const Footprint& footprint, std::size_t ranks,
                                 const config::Study& study);

}  // namespace domsweep::jobs
