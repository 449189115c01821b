#pragma once

#include "domsweep/cluster/run_graph.hpp"
#include "jobs/materials.hpp"
#include "jobs/output.hpp"

/// Hands results to the Python in analysis/, which only draws them.
namespace domsweep::jobs {

/// So that the job can be reduced while it runs, or after it is killed.
void note_start(const Output& output, const Job& job, const Materials& materials, int ranks);

/// Keeps which rank ran what and when, unless nothing ran.
void note_timeline(const Output& output, const Job& job, std::span<const cluster::Span> spans);

/// From what the jobs last published. A failure is only a warning.
void report_at_end(const Output& output);

/// Also reduces the jobs that are running or were killed, if their data can be read here.
void report_now(const Output& output);

}  // namespace domsweep::jobs
