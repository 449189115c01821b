#include <ranges>

#include "commands.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/estimate.hpp"
#include "jobs/load.hpp"
#include "jobs/run.hpp"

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

bool allows(config::Precision precision, std::string_view arithmetic) {
  if (precision == config::Precision::fp32) return arithmetic.starts_with("fp32");
  if (precision == config::Precision::fp16) return arithmetic.starts_with("fp16");
  if (precision == config::Precision::fp32_predictions)
    return arithmetic.starts_with("fp32") || !arithmetic.ends_with("GPU");
  return arithmetic != "fp32 on a GPU";
}

class Planner {
 public:
  explicit Planner(const Options& options)
      : options_(options),
        output_(options.output_folder()),
        placement_(cluster::place_alone(
            options.device_request(options.load(*jobs::jobs_in(options.load()).back())))) {
    if (options.tflops > 0) pace_ = {.flops_per_second = options.tflops * 1e12};
  }

  /// What is done follows from the tasks' keys, and so from the data and the models.
  void look_closer(const jobs::Job& job, const config::Study& study, Answer& answer) {
    const auto materials = jobs::load_materials(
        job, study, output_.exists() ? jobs::Weights::fetch : jobs::Weights::skip,
        {placement_.device});
    const Survey found = survey(job, *materials);
    if (found.outlook) return look_ahead(found, *materials, answer);
    answer.json.update({{"tasks", found.progress.total}, {"tasks_done", found.progress.done()}});
    answer.text += fmt::format("  {} of {} done in {}\n", with_commas(found.progress.done()),
                               count_of(found.progress.total, "task"), output_.folder().string());
    if (found.progress.left() == 0) return;

    if (!pace_) pace_ = jobs::calibrate(*materials);
    const std::string source =
        options_.tflops > 0 ? "as given"
                            : fmt::format("as timed here on {} with {}", placement_.device.name,
                                          count_of(placement_.threads, "thread"));
    const auto is_stored = [&](sweep::TaskId task) { return found.stored[task]; };
    const std::size_t sharing = study.train.ranks_per_trial;
    const auto estimates =
        jobs::estimate(found.graph, is_stored, *pace_, sharing, options_.rank_counts);
    add_estimates(estimates, *pace_, source, answer);
    for (const jobs::Estimate& each : std::views::reverse(estimates)) {
      const auto advice = jobs::advise_against_sharing(found.graph, is_stored, each.ranks, sharing);
      if (!advice) continue;
      answer.text += fmt::format("  With {}.\n", *advice);
      break;
    }
  }

 private:
  struct Survey {
    sweep::TaskGraph graph;
    std::vector<bool> stored;
    sweep::Progress progress;
    std::optional<jobs::Plan::Outlook> outlook;  ///< If the graph is only the next round's.

    std::size_t left() const { return progress.left() + (outlook ? outlook->tasks : 0); }
  };

  void look_ahead(const Survey& found, const jobs::Materials& materials, Answer& answer) {
    answer.json["tasks_left"] = found.left();
    answer.text += fmt::format("  About {} left in {}\n", count_of(found.left(), "task"),
                               output_.folder().string());
    if (found.left() == 0) return;
    if (!pace_) pace_ = jobs::calibrate(materials);
    const double seconds =
        (found.progress.cost_left + found.outlook->cost) / pace_->flops_per_second;
    answer.json["rank_hours"] = seconds / 3600;
    answer.text += fmt::format("  Very roughly {} on one rank, since training stops early.\n",
                               format_duration(seconds));
  }

  /// The job may have run on GPUs that this machine lacks, so every precision is looked for.
  Survey survey(const jobs::Job& job, jobs::Materials& materials) const {
    std::optional<Survey> furthest;
    for (const std::string_view arithmetic : nn::arithmetics) {
      if (furthest && !output_.exists()) break;
      if (!allows(materials.study.train.precision, arithmetic)) continue;
      materials.compute.device.arithmetic = arithmetic;
      const auto plan = job.plan(materials);
      plan->catch_up(output_.store());
      Survey found{.graph = std::move(plan->graph)};
      if (plan->forgets_rounds()) found.outlook = plan->outlook();
      const auto is_stored = sweep::stored_in(output_.store(), found.graph);
      for (sweep::TaskId task = 0; task < found.graph.size(); ++task)
        found.stored.push_back(is_stored(task));
      found.progress = sweep::Scheduler(found.graph, [&](sweep::TaskId task) {
                         return found.stored[task];
                       }).progress();
      const auto is_further = [&] {
        return found.outlook ? found.left() < furthest->left()
                             : found.progress.done() > furthest->progress.done();
      };
      if (!furthest || is_further()) furthest = std::move(found);
    }
    materials.compute.device = placement_.device;
    return std::move(*furthest);
  }

  const Options& options_;

  jobs::Output output_;
  cluster::Placement placement_;
  std::optional<sweep::Pace> pace_;
};

}  // namespace

ExitCode plan(const Options& options) {
  const config::Study study = options.load();
  Planner planner(options);
  Answer all{.json = {{"seeds", study.seeds.size()}, {"settings", study.train.settings.size()}}};
  for (const jobs::Job* job : jobs::jobs_in(study)) {
    const config::Study own = options.load(*job);
    if (job->scope(own).written) jobs::require_within_limit(*job, own);
    if (job == &jobs::grid_job() && (own.seeds.size() < 2 || own.grid.methods.size() < 2))
      log::warn("this grid can name no winner, which takes two or more seeds and methods");
    Answer answer = count_work(*job, own);
    try {
      planner.look_closer(*job, own, answer);
    } catch (const InputError& error) {
      log::warn("the {} has counts alone: {}", job->name, error.what());
    }
    all.json[job->name] = answer.json;
    all.text += answer.text;
  }
  fmt::print("{}", options.json ? all.json.dump(2) + '\n' : all.text);
  return ExitCode::done;
}

}  // namespace domsweep::cli
