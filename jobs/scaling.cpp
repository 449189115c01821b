#include "jobs/scaling.hpp"

#include <numeric>

#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/sweep/status.hpp"
#include "jobs/report.hpp"

namespace domsweep::jobs {
namespace {

using store::field;

struct Series {
  std::string parallelism;
  std::string mode;
};

const Job& scaled_job(const config::Study& study) { return job_named(study.scaling.job); }

/// Weak scaling keeps each rank's work the same: a sweep gets more seeds, and a shared trial a
/// larger batch and, for the same number of steps, more epochs.
config::Study at_size(config::Study study, const Series& series, std::size_t ranks) {
  const bool data = series.parallelism == "data";
  study.train.ranks_per_trial = data ? ranks : 1;
  if (series.mode == "strong") return study;
  if (data) {
    study.train.batch_size *= ranks;
    for (config::Setting& setting : study.train.settings) setting.epochs *= ranks;
  } else {
    study.seeds.resize(study.seeds.size() * ranks);
    std::iota(study.seeds.begin(), study.seeds.end(), study.seeds.front());
  }
  return study;
}

class ScalingStudy {
 public:
  ScalingStudy(const Site& site, const config::Study& study, const Output& output)
      : site_(site), study_(study), output_(output) {
    const ReadyJob smallest(site, scaled_job(study), at_size(study, {"sweep", "strong"}, 1),
                            output);
    work_ = site.world.broadcast(digest_of(smallest.plan().graph.digest(), site.placement.threads,
                                           site.placement.device.name)
                                     .hex());
    for (const std::string& parallelism : study.scaling.parallelism) {
      for (const std::string& mode : study.scaling.modes) series_.push_back({parallelism, mode});
    }
  }

  void measure() const {
    for (const Series& series : series_) {
      const std::string name = prefix(series) + std::to_string(site_.world.size());
      bool stored = false;
      site_.world.on_root([&] { stored = output_.store().has(name); });
      if (site_.world.broadcast(stored ? "stored" : "").empty()) measure(series, name);
    }
  }

  /// Jobs at other sizes may end meanwhile, so it looks again after writing.
  std::string publish() const {
    for (std::string written;;) {
      std::vector<std::vector<std::string>> shown;
      const Table table = reduce(shown);
      if (table.to_csv() == written) return format_table(shown, 2);
      written = table.to_csv();
      output_.publish(scaling_name, study_,
                      {.rows = table, .details = {{"device", site_.placement.device.name}}});
    }
  }

 private:
  std::string prefix(const Series& series) const {
    return fmt::format("timing-{}-{}-{}-", work_, series.parallelism, series.mode);
  }

  void measure(const Series& series, const std::string& name) const {
    const int ranks = site_.world.size();
    ReadyJob job(site_, scaled_job(study_), at_size(study_, series, ranks), output_);
    for (const std::string& warning : job.warnings()) log::warn("{}", warning);
    const fs::path scratch =
        site_.world.broadcast(unique_sibling(output_.store().path_of(name), ".scratch"));
    sweep::StatusReporter reporter(output_.status_file(scaling_name));
    site_.world.on_root([&] {
      fs::create_directory(scratch);
      log::copy_to(output_.log_file(scaling_name));
      log::info("{} scaling, {} parallel, on {}", series.mode, series.parallelism,
                count_of(ranks, "rank"));
    });

    const cluster::GraphRun run = job.run_round(
        store::Store(scratch), std::bind_front(&sweep::StatusReporter::update, &reporter));
    site_.world.on_root([&] {
      fs::remove_all(scratch);
      const sweep::Progress& progress = run.progress;
      const bool failed = !progress.failures.empty();
      const bool whole = progress.finished == progress.total;
      reporter.close(progress, failed ? "failed" : (whole ? "finished" : "stopped"));
      if (failed) throw Error("a task failed, so this run's time means nothing");
      if (!whole) throw Stopped();
      output_.store().write(name, {{"ranks", std::int64_t{ranks}},
                                   {"nodes", std::int64_t{site_.placement.nodes}},
                                   {"tasks", static_cast<std::int64_t>(progress.total)},
                                   {"flops", progress.cost_finished},
                                   {"seconds", run.seconds},
                                   {"idle_share", run.idle_share}});
    });
  }

  std::map<std::int64_t, store::Record> points_of(const Series& series) const {
    std::map<std::int64_t, store::Record> points;
    for (const std::string& name : output_.store().names_starting(prefix(series))) {
      if (auto point = output_.store().find(name))
        points[field<std::int64_t>(*point, "ranks")] = *point;
    }
    return points;
  }

  /// Speed is FLOPs per second, so one formula serves both strong and weak scaling.
  Table reduce(std::vector<std::vector<std::string>>& shown) const {
    Table table({"parallelism", "mode", "ranks", "nodes", "threads", "tasks", "seconds", "speedup",
                 "efficiency", "idle", "idle_seconds"});
    shown = {
        {"parallelism", "mode", "ranks", "nodes", "seconds", "speed-up", "efficiency", "idle"}};
    const auto speed = [](const store::Record& point) {
      return field<double>(point, "flops") / field<double>(point, "seconds");
    };
    for (const Series& series : series_) {
      const auto points = points_of(series);
      for (const auto& [ranks, point] : points) {
        const auto& [base_ranks, base] = *points.begin();
        const auto nodes = field<std::int64_t>(point, "nodes");
        const double seconds = field<double>(point, "seconds");
        const double speedup = speed(point) / speed(base);
        const double efficiency =
            100 * speedup * static_cast<double>(base_ranks) / static_cast<double>(ranks);
        const double idle = field<double>(point, "idle_share");
        table.add({series.parallelism, series.mode, ranks, nodes, whole(site_.placement.threads),
                   field<std::int64_t>(point, "tasks"), rounded(seconds), rounded(speedup),
                   rounded(efficiency), rounded(100 * idle),
                   rounded(idle * seconds * static_cast<double>(ranks))});
        shown.push_back({series.parallelism, series.mode, with_commas(ranks), with_commas(nodes),
                         fmt::format("{:.1f}", seconds), fmt::format("{:.2f}", speedup),
                         fmt::format("{:.0f}%", efficiency), fmt::format("{:.0f}%", 100 * idle)});
      }
    }
    return table;
  }

  const Site& site_;
  const config::Study& study_;
  const Output& output_;
  std::string work_;  ///< Points are comparable only if they share this.
  std::vector<Series> series_;
};

}  // namespace

void require_one_variant(const config::Study& study) {
  for (const config::Variant::Axis& axis : study.variant.axes) {
    if (axis.is_listed)
      throw InputError("scaling takes one {}, not a list; give it with --set", axis.column);
  }
}

ExitCode measure_scaling(const Site& site, const config::Study& study, const Output& output,
                         bool print_table) {
  const ScalingStudy scaling(site, study, output);
  scaling.measure();
  site.world.on_root([&] {
    const std::string table = scaling.publish();
    if (!print_table) return;
    fmt::print("\nMeasured scaling of the {} on {}, with {} a rank\n{}Every figure is in {}\n",
               study.scaling.job, site.placement.device.name,
               count_of(site.placement.threads, "thread"), table,
               output.csv_file(scaling_name).string());
    if (site.draws_report) report_at_end(output);
  });
  return ExitCode::done;
}

}  // namespace domsweep::jobs
