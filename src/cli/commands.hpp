#pragma once

#include <functional>

#include "domsweep/core/error.hpp"
#include "options.hpp"

namespace domsweep::cli {

ExitCode check(const Options& options);
ExitCode clean(const Options& options);
ExitCode doctor(const Options& options);
ExitCode fetch(const Options& options);
ExitCode inspect(const Options& options);
ExitCode plan(const Options& options);
ExitCode predict(const Options& options);
ExitCode status(const Options& options);
ExitCode report(const Options& options);
ExitCode run(const jobs::Job& job, const Options& options);
ExitCode demo(const Options& options);
ExitCode scaling(const Options& options);
ExitCode submit(const Options& options);

/// Turns an exception into its exit code and, if `speak`, a message.
ExitCode reporting_errors(const std::function<ExitCode()>& command, bool speak = true);

}  // namespace domsweep::cli
