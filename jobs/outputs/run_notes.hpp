#pragma once

// What a run records of itself in logs/, beside its results.

#include <optional>
#include <span>

#include "domsweep/cluster/run_graph.hpp"
#include "domsweep/sweep/status.hpp"
#include "jobs/outputs/output.hpp"

namespace domsweep::jobs {

struct Materials;

/// Records the config and the device, so that the job can be reduced while it runs or after a kill.
void note_start(const Output& output, const std::string& job, const Materials& materials,
                int ranks);

/// The resolved config of the job's last run in this folder.
std::optional<std::string> config_at_start(const Output& output, const std::string& job);

/// Keeps which rank ran what and when, unless nothing ran.
void note_timeline(const Output& output, const std::string& job,
                   std::span<const cluster::Span> spans);

/// Empty if the job has not started work here.
std::optional<sweep::Status> status_of(const Output& output, const std::string& job);

inline bool has_published(const sweep::Status& status) {
  return status.state != "running" && status.state != "killed";
}

inline bool was_interrupted(const sweep::Status& status) {
  return status.state == "stopped" || status.state == "killed";
}

/// Adds "runs/<job>/". It has no count that a rerun of a finished job would change.
void add_runs(const Output& output, const Parts& newer, store::Record& results);

}  // namespace domsweep::jobs
