#pragma once

#include <functional>
#include <string>
#include <vector>

#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep::jobs {
struct Job;
}

namespace domsweep::cli {

struct Options {
  std::vector<std::string> arguments;  ///< As typed, to start ranks with.
  fs::path config;
  fs::path out;
  std::vector<std::string> overrides;
  std::string device = "auto";
  int threads = 0;  ///< 0: a share of the cores.
  int ranks = 0;    ///< 0: as launched.
  bool json = false;

  fs::path output_folder() const { return out.empty() ? "out" / config.stem() : out; }
};

ExitCode check(const Options& options);
ExitCode plan(const Options& options);
ExitCode status(const Options& options);
ExitCode run(const jobs::Job& job, const Options& options);
ExitCode demo(const Options& options);

/// Turns an exception into its exit code and, if `speak`, a message.
ExitCode reporting_errors(const std::function<ExitCode()>& command, bool speak = true);

}  // namespace domsweep::cli
