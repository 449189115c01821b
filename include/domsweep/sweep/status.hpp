#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "domsweep/core/files.hpp"
#include "domsweep/sweep/scheduler.hpp"

namespace domsweep::sweep {

/// The contents of a job's status file.
struct Status {
  /// "running", "finished", "failed" or "stopped"; or, when read, "killed" for a job that said it
  /// was running and no longer is.
  std::string state = "running";
  Progress progress;
  double seconds = 0;
  double seconds_left = 0;  ///< Zero if unknown.

  /// "12 of 40 tasks done, 2 running, about 3m10s left".
  std::string summary() const;

  static Status read(const fs::path& file);
};

/// Shows a job's progress, and keeps its status file current.
class StatusReporter {
 public:
  explicit StatusReporter(fs::path file) : file_(std::move(file)) {}

  void update(const Progress& progress);

  /// Returns the final status.
  const Status& close(const Progress& progress, std::string state);

 private:
  using Clock = std::chrono::steady_clock;

  void note(const Progress& progress);
  void save();

  fs::path file_;
  Status status_;
  Clock::time_point started_ = Clock::now();
  std::optional<Clock::time_point> saved_;
  double expected_seconds_ = 0;
  bool save_has_failed_ = false;
};

}  // namespace domsweep::sweep
