#include "jobs/outputs/scoreboard.hpp"

#include <algorithm>
#include <cmath>

#include "domsweep/core/wording.hpp"
#include "domsweep/stats/summaries.hpp"

namespace domsweep::jobs {
namespace {

using Status = Verdict::Status;

constexpr std::size_t most_test_parts = 20;

std::vector<std::string> score_columns(const config::Study& study) {
  std::vector<std::string> columns{"dev", "test", "learning_rate", "epochs",
                                   "gradient_accumulation"};
  for (const std::string& metric : problem_kind(study).metrics) columns.push_back("test_" + metric);
  return columns;
}

Table make_table(std::vector<std::string> columns, const Materials& materials) {
  std::ranges::copy(score_columns(materials.study), std::back_inserter(columns));
  std::ranges::copy(count_columns(materials.corpus), std::back_inserter(columns));
  columns.emplace_back("status");
  return Table(std::move(columns));
}

/// Scores contiguous parts of the rows, so that the questions on one passage mostly stay together.
std::vector<double> score_parts(const Materials& materials, const RowList& rows,
                                std::span<const Prediction> predictions, double overall) {
  const std::vector<Predictions> by_row = materials.problem->by_row(rows, predictions);
  std::vector<double> parts(std::min(most_test_parts, rows.size()));
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const std::size_t first = part * rows.size() / parts.size();
    const std::size_t count = ((part + 1) * rows.size() / parts.size()) - first;
    const auto own = std::span(rows).subspan(first, count);
    parts[part] = materials.score({own.begin(), own.end()},
                                  {by_row[first].begin(), by_row[first + count - 1].end()});
  }
  const double shift = overall - stats::mean(parts);
  for (double& part : parts) part += shift;
  return parts;
}

const char* name_of(Status status) {
  constexpr std::array names{"ok", "collapsed", "undefined", "missing"};
  return names.at(static_cast<std::size_t>(status));
}

}  // namespace

Verdict over_seeds(std::span<const Verdict> verdicts) {
  Verdict mean{.status = Status::ok};
  for (const Verdict& verdict : verdicts) {
    mean.status = std::max(mean.status, verdict.status);
    mean.dev += verdict.dev / static_cast<double>(verdicts.size());
    mean.test += verdict.test / static_cast<double>(verdicts.size());
  }
  return mean;
}

std::string show_score(const Verdict& verdict, double score) {
  if (!verdict.has_scores()) return name_of(verdict.status);
  return fmt::format("{}{:.2f}", verdict.status == Status::collapsed ? "*" : "", score);
}

std::vector<std::string> count_columns(const data::Corpus& corpus) {
  std::vector<std::string> columns;
  columns.reserve(corpus.domains.size());
  for (const data::Domain& domain : corpus.domains) columns.push_back("n_" + domain.name);
  return columns;
}

Table::Row counts_by_domain(const Target& target, std::span<const std::size_t> taken) {
  Table::Row counts(target.sources.size() + 1, whole(0));
  for (std::size_t i = 0; i < taken.size(); ++i) counts[target.sources[i].domain] = whole(taken[i]);
  return counts;
}

Scoreboard::Scoreboard(const Materials& materials, const sweep::TaskGraph& graph,
                       const store::Store& store, const std::vector<std::string>& keys,
                       Known& known)
    : materials_(materials),
      graph_(graph),
      store_(store),
      known_(known),
      best_(make_table(keys, materials)),
      all_trials_(best_) {}

const Scoreboard::Scored* Scoreboard::find(sweep::TaskId trial, const Target& target,
                                           const config::Setting& setting) {
  const std::string name = graph_.name_of(trial);
  const std::string key = name + target.name;
  if (!known_.contains(key)) {
    const auto result = find_result<Trial::Result>(store_, name);
    if (!result) return nullptr;
    known_.emplace(key, score_trial(materials_, *result, target, setting));
  }
  return &known_.at(key);
}

Scoreboard::Scored score_trial(const Materials& materials, const Trial::Result& trial,
                               const Target& target, const config::Setting& setting) {
  if (const auto none = trial.no_answer()) {
    if (none->diverged) return {.reason = none->reason};
    return {.verdict = {.status = Status::undefined},
            .cells = Table::Row(score_columns(materials.study).size(), blank),
            .reason = none->reason};
  }
  const auto& test = trial.test();
  const RowList& test_rows = target.test.list();
  const std::vector<double> test_scores = materials.problem->score(test_rows, test);
  const double test_score =
      rounded(test_scores[materials.task_model.metric_number(materials.study.metric)]);
  const Verdict verdict{
      .status = materials.problem->has_collapsed(test_rows, test) ? Status::collapsed : Status::ok,
      .dev = rounded(materials.score(target.dev.list(), trial.dev())),
      .test = test_score,
      .test_parts = score_parts(materials, test_rows, test, test_score)};
  Table::Row cells{verdict.dev, verdict.test, setting.learning_rate, whole(setting.epochs),
                   whole(setting.gradient_accumulation)};
  for (const double each : test_scores) cells.emplace_back(rounded(each));
  return {.verdict = verdict, .cells = cells, .test_scores = test_scores};
}

Verdict Scoreboard::add(const Table::Row& keys, const Target& target,
                        std::span<const TunedTrial> trials, std::span<const std::size_t> taken) {
  const auto full_row = [&](const Scored& scored) {
    const Table::Row counts = counts_by_domain(target, taken);
    Table::Row row = keys;
    row.insert(row.end(), scored.cells.begin(), scored.cells.end());
    row.insert(row.end(), counts.begin(), counts.end());
    row.emplace_back(name_of(scored.verdict.status));
    return row;
  };

  const Scored* best = nullptr;
  sweep::TaskId best_trial = 0;
  const std::size_t unfinished_before = unfinished_;
  if (trials.empty()) ++unfinished_;
  for (const auto& [task, setting] : trials) {
    const Scored* trial = find(task, target, materials_.study.train.settings[setting]);
    if (trial == nullptr) {
      ++unfinished_;
    } else if (trial->verdict.status == Status::missing) {
      diverged_.push_back({graph_[task].title, trial->reason});
    } else if (trial->verdict.status == Status::undefined) {
      undefined_ = fmt::format("{}: {}", target.name, trial->reason);
      best = trial;
    } else {
      all_trials_.add(full_row(*trial));
      if (best == nullptr || trial->verdict.dev > best->verdict.dev)
        std::tie(best, best_trial) = std::pair(trial, task);
    }
  }
  if (unfinished_ > unfinished_before || best == nullptr) {
    ++missing_;
    return {};
  }
  if (best->verdict.status == Status::collapsed) ++collapsed_;
  best_.add(full_row(*best));
  if (best->verdict.has_scores())
    runs_.push_back({best_.rows().back(), graph_.name_of(best_trial)});
  return best->verdict;
}

std::string Scoreboard::caption() const {
  const std::size_t seeds = materials_.study.seeds.size();
  return fmt::format("{} in percent, {}", materials_.study.metric,
                     seeds == 1 ? "from one seed" : fmt::format("mean of {} seeds", seeds));
}

Reduction Scoreboard::finish(std::string summary) const {
  Reduction reduction{
      .rows = best_, .summary = std::move(summary), .diverged = diverged_, .runs = runs_};
  std::vector<std::string>& caveats = reduction.caveats;
  if (collapsed_ > 0) {
    const bool has_other_recipe =
        materials_.study.train.recipe == config::Recipe::plain && !materials_.models.task.small;
    caveats.push_back(fmt::format(
        "{} collapsed (*): one class for the whole test set. Their scores are included.{}",
        count_of(collapsed_, "run"),
        has_other_recipe ? " With few labels, train.recipe = \"auto\" does better." : ""));
  }
  if (undefined_)
    caveats.push_back(fmt::format("undefined: the method has no answer, as for {}.", *undefined_));
  if (missing_ > 0)
    caveats.push_back(
        fmt::format("missing: {} failed or not yet done.", count_of(missing_, "run")));
  all_trials_.add_to(reduction.details, "trials");
  return reduction;
}

}  // namespace domsweep::jobs
