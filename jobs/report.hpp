#pragma once

#include "jobs/outputs/output.hpp"

/// Hands results to the Python in analysis/, which only draws them.
namespace domsweep::jobs {

/// Draws the report from what the jobs last published. A failure is only a warning.
void report_at_end(const Output& output);

/// Also reduces the jobs that are running or were killed, if their data can be read here.
void report_now(const Output& output);

}  // namespace domsweep::jobs
