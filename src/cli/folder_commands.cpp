// The commands that take an output folder.

#include "commands.hpp"
#include "domsweep/sweep/status.hpp"
#include "jobs/clean.hpp"
#include "jobs/outputs/output.hpp"
#include "jobs/outputs/run_notes.hpp"
#include "jobs/report.hpp"

namespace domsweep::cli {

ExitCode status(const Options& options) {
  const jobs::Output output(options.out);
  output.require();
  bool any = false;
  for (const std::string& job : jobs::job_names()) {
    const std::optional<sweep::Status> found = jobs::status_of(output, job);
    if (!found) continue;
    any = true;
    const sweep::Status& status = *found;
    fmt::print("{} {}: {}\n", job, status.state, status.summary());
    for (const auto* list : {&status.progress.failures, &status.progress.diverged}) {
      for (const sweep::Failure& failure : *list)
        fmt::print("  {}: {}\n", failure.task, failure.message);
    }
    if (jobs::was_interrupted(status)) fmt::print("  Run it again to resume.\n");
  }
  if (!any) fmt::print("No job has started work in {} yet.\n", options.out.string());
  return ExitCode::done;
}

ExitCode inspect(const Options& options) {
  jobs::inspect_runs(jobs::Output(options.out), jobs::job_named(options.job), options.inspection);
  return ExitCode::done;
}

ExitCode clean(const Options& options) {
  jobs::clean_store(jobs::Output(options.out), {options.cleans_all, options.dry_run});
  return ExitCode::done;
}

ExitCode report(const Options& options) {
  jobs::report_now(jobs::Output(options.out));
  return ExitCode::done;
}

}  // namespace domsweep::cli
