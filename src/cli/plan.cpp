#include <ranges>

#include "commands.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/estimate.hpp"
#include "jobs/load.hpp"
#include "jobs/run.hpp"
#include "jobs/survey.hpp"

namespace domsweep::cli {
namespace {

/// One job's part of the answer, in both forms.
struct Answer {
  Json json;
  std::string text;
};

std::uint64_t saturated(double count) {
  return static_cast<std::uint64_t>(std::min(count, 0x1p63));
}

Answer count_work(const jobs::Job& job, const config::Study& study) {
  const jobs::Work work = job.scope(study).work;
  return {{{job.unit + "s", saturated(work.units)}, {"fine_tunes", saturated(work.fine_tunes)}},
          fmt::format("{}: {} a seed; {} over {} and {}\n", job.name,
                      count_of(saturated(work.units), job.unit),
                      count_of(saturated(work.fine_tunes), "fine-tune"),
                      count_of(study.seeds.size(), "seed"),
                      count_of(study.train.settings.size(), "hyperparameter setting"))};
}

void add_estimates(std::span<const jobs::Estimate> estimates, const sweep::Pace& pace,
                   const std::string& source, Answer& answer) {
  Json& json = answer.json["simulated"];
  json = {{"tflops_per_rank", pace.flops_per_second / 1e12},
          {"useful_ranks", jobs::useful_ranks(estimates)}};
  std::vector<std::vector<std::string>> rows{{"", "ranks", "time", "busy"}};
  for (const auto& [ranks, simulated] : estimates) {
    json["runs"].push_back({{"ranks", ranks},
                            {"hours", simulated.seconds / 3600},
                            {"busy", 100 * simulated.busy_share}});
    rows.push_back({"", with_commas(ranks), format_duration(simulated.seconds),
                    fmt::format("{:.1f}%", 100 * simulated.busy_share)});
  }
  answer.text += fmt::format(
      "  Simulated time for the work left, at {:.3g} TFLOP/s a rank, {}:\n{}  Up to {} can be kept "
      "{:.0f}% busy, in simulation.\n",
      pace.flops_per_second / 1e12, source, format_table(rows),
      count_of(jobs::useful_ranks(estimates), "rank"), 100 * jobs::useful_busy_share);
}

void add_footprint(const jobs::Footprint& footprint, Answer& answer) {
  answer.json.update({{"files", footprint.files},
                      {"disk_bytes", saturated(footprint.disk)},
                      {"memory_bytes_per_rank", saturated(footprint.memory)},
                      {"checkpoint_bytes", saturated(footprint.checkpoint)}});
  answer.text += fmt::format("  The work left needs {}.\n", footprint.describe());
}

class Planner {
 public:
  explicit Planner(const Options& options)
      : options_(options),
        output_(options.output_folder()),
        placement_(cluster::place_alone(
            options.device_request(options.load(*jobs::jobs_in(options.load()).back())))) {}

  /// What is done follows from the tasks' keys, and so from the data and the models.
  void look_closer(const jobs::Job& job, const config::Study& study, Answer& answer) {
    const auto materials = jobs::load_materials(
        job, study, output_.exists() ? jobs::Weights::fetch : jobs::Weights::skip,
        {placement_.device});
    const auto found = jobs::Survey::of(job, *materials, output_);
    if (found.outlook) return look_ahead(found, *materials, answer);
    answer.json.update({{"tasks", found.progress.total}, {"tasks_done", found.progress.done()}});
    answer.text += fmt::format("  {} of {} done in {}\n", with_commas(found.progress.done()),
                               count_of(found.progress.total, "task"), output_.folder().string());
    if (found.progress.left() == 0) return;
    add_footprint(found.footprint, answer);

    const sweep::Pace pace = pace_of(*materials);
    const std::string source =
        options_.tflops > 0 ? "as given"
                            : fmt::format("as timed here on {} with {}", placement_.device.name,
                                          count_of(placement_.threads, "thread"));
    const auto is_stored = std::bind_front(&jobs::Survey::is_stored, &found);
    const std::size_t sharing = study.train.ranks_per_trial;
    const auto estimates =
        jobs::estimate(found.graph, is_stored, pace, sharing, options_.rank_counts);
    add_estimates(estimates, pace, source, answer);
    answer.text += fmt::format(
        "  {}\n",
        jobs::describe_checkpoints(found.footprint, jobs::useful_ranks(estimates), study));
    for (const jobs::Estimate& each : std::views::reverse(estimates)) {
      const auto advice = jobs::advise_against_sharing(found.graph, is_stored, each.ranks, sharing);
      if (!advice) continue;
      answer.text += fmt::format("  With {}.\n", *advice);
      break;
    }
  }

 private:
  sweep::Pace pace_of(const jobs::Materials& materials) {
    if (options_.tflops > 0) return {.flops_per_second = options_.tflops * 1e12};
    const std::string& model = materials.study.model.name;
    if (!paces_.contains(model)) paces_[model] = jobs::calibrate(materials);
    return paces_[model];
  }

  void look_ahead(const jobs::Survey& found, const jobs::Materials& materials, Answer& answer) {
    answer.json["tasks_left"] = found.left();
    answer.text += fmt::format("  About {} left in {}\n", count_of(found.left(), "task"),
                               output_.folder().string());
    if (found.left() == 0) return;
    const double seconds = found.cost_left() / pace_of(materials).flops_per_second;
    answer.json["rank_hours"] = seconds / 3600;
    answer.text += fmt::format("  Very roughly {} on one rank, since training stops early.\n",
                               format_duration(seconds));
  }

  const Options& options_;
  jobs::Output output_;
  cluster::Placement placement_;
  std::map<std::string, sweep::Pace> paces_;  ///< By model.
};

Answer plan_variant(const jobs::Job& job, const config::Study& study, Planner& planner) {
  if (job.scope(study).written) jobs::require_within_limit(job, study);
  Answer answer = count_work(job, study);
  const bool is_grid = &job == &jobs::grid_job();
  if ((is_grid && study.grid.races) ||
      (study.train.races && (is_grid || &job == &jobs::search_job())))
    answer.text +=
        "  Those counts are upper bounds. What follows covers only the race's next round.\n";
  try {
    planner.look_closer(job, study, answer);
  } catch (const InputError& error) {
    log::warn("only counts are shown for the {}: {}", job.name, error.what());
  }
  return answer;
}

Answer plan_job(const jobs::Job& job, const jobs::Variants& variants, Planner& planner) {
  const config::Study& first = variants.front();
  if (&job == &jobs::grid_job() && (first.seeds.size() < 2 || first.grid.methods.size() < 2))
    log::warn("this grid can name no winner, which takes two or more seeds and methods");
  if (!first.variant.is_listed()) return plan_variant(job, first, planner);

  Answer all{.json = Json::object()};
  for (const config::Study& study : variants) {
    Answer own = plan_variant(job, study, planner);
    for (const char* count : {"fine_tunes", "tasks", "tasks_done", "files", "disk_bytes"}) {
      if (own.json.contains(count))
        all.json[count] =
            all.json.value(count, std::uint64_t{0}) + own.json[count].get<std::uint64_t>();
    }
    own.json["variant"] = study.variant.title();
    all.json["variants"].push_back(own.json);
    all.text += fmt::format("[{}] {}", study.variant.title(), own.text);
  }
  return all;
}

}  // namespace

ExitCode plan(const Options& options) {
  const config::Study study = options.load();
  Planner planner(options);
  Answer all{.json = {{"seeds", study.seeds.size()}, {"settings", study.train.settings.size()}}};
  for (const jobs::Job* job : jobs::jobs_in(study)) {
    const Answer answer = plan_job(*job, options.load(*job), planner);
    all.json[job->name] = answer.json;
    all.text += answer.text;
  }
  fmt::print("{}", options.json ? all.json.dump(2) + '\n' : all.text);
  return ExitCode::done;
}

}  // namespace domsweep::cli
