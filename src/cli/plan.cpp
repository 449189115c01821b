#include "commands.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/run.hpp"

namespace domsweep::cli {
namespace {

/// What is done follows from the tasks' keys, and so from the data and the models. The counts must
/// not need those, so any trouble with them only leaves this unknown.
std::optional<sweep::Progress> survey(const jobs::Job& job, const config::Study& study,
                                      const jobs::Output& output) {
  if (!output.exists()) return std::nullopt;
  try {
    jobs::require_within_limit(job, study);
    return jobs::survey_job(job, study, output);
  } catch (const InputError& error) {
    if (job.scope(study).written)
      log::warn("cannot tell how much of the {} is done: {}", job.name, error.what());
    return std::nullopt;
  }
}

std::uint64_t saturated(double count) {
  return static_cast<std::uint64_t>(std::min(count, 0x1p63));
}

}  // namespace

ExitCode plan(const Options& options) {
  const config::Study study = jobs::load_study(options.config, options.overrides);
  const jobs::Output output(options.output_folder());
  Json json{{"seeds", study.seeds.size()}, {"settings", study.train.settings.size()}};
  std::string text;
  for (const jobs::Job* job : jobs::all_jobs()) {
    const jobs::Scope scope = job->scope(study);
    if (scope.written) jobs::require_within_limit(*job, study);
    Json& entry = json[job->name];
    entry = {{job->unit + "s", saturated(scope.work.units)},
             {"fine_tunes", saturated(scope.work.fine_tunes)}};
    text += fmt::format("{}: {} a seed; {} over {} and {}", job->name,
                        count_of(saturated(scope.work.units), job->unit),
                        count_of(saturated(scope.work.fine_tunes), "fine-tune"),
                        count_of(study.seeds.size(), "seed"),
                        count_of(study.train.settings.size(), "hyperparameter setting"));
    if (const auto progress = survey(*job, study, output)) {
      entry.update({{"tasks", progress->total}, {"tasks_done", progress->done()}});
      text += fmt::format("; {} of {} done", with_commas(progress->done()),
                          count_of(progress->total, "task"));
    }
    text += '\n';
  }
  if (!output.exists())
    text += fmt::format("Nothing is done yet in {}\n", output.folder().string());
  fmt::print("{}", options.json ? json.dump(2) + '\n' : text);
  return ExitCode::done;
}

}  // namespace domsweep::cli
