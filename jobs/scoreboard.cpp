#include "jobs/scoreboard.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "domsweep/core/wording.hpp"

namespace domsweep::jobs {
namespace {

using Status = Verdict::Status;
using store::field;

constexpr double blank = std::numeric_limits<double>::quiet_NaN();

std::vector<std::string> score_columns(const config::Study& study) {
  std::vector<std::string> columns{"dev", "test", "learning_rate", "epochs",
                                   "gradient_accumulation"};
  for (const std::string& metric : problem_kind(study).metrics) columns.push_back("test_" + metric);
  return columns;
}

Table make_table(std::vector<std::string> columns, const Materials& materials) {
  std::ranges::copy(score_columns(materials.study), std::back_inserter(columns));
  for (const data::Domain& domain : materials.corpus.domains) columns.push_back("n_" + domain.name);
  columns.emplace_back("status");
  return Table(std::move(columns));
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

Scoreboard::Scoreboard(const Materials& materials, const sweep::TaskGraph& graph,
                       const store::Store& store, const std::vector<std::string>& keys)
    : materials_(materials),
      graph_(graph),
      store_(store),
      best_(make_table(keys, materials)),
      all_trials_(best_) {}

Scoreboard::Scored Scoreboard::score(const store::Record& trial, const Target& target,
                                     const config::Setting& setting) const {
  const auto& dev = field<store::Integers>(trial, "dev_predictions");
  const auto& test = field<store::Integers>(trial, "test_predictions");
  const Rows test_rows = materials_.rows(target.test);
  const std::vector<double> test_scores = materials_.problem->score(test_rows, test);
  const Verdict verdict{
      .status = materials_.problem->has_collapsed(test_rows, test) ? Status::collapsed : Status::ok,
      .dev = rounded(materials_.score(target.dev, dev)),
      .test = rounded(materials_.by_metric(test_scores))};
  Table::Row cells{verdict.dev, verdict.test, setting.learning_rate, whole(setting.epochs),
                   whole(setting.gradient_accumulation)};
  for (const double test_score : test_scores) cells.emplace_back(rounded(test_score));
  return {verdict, cells};
}

Verdict Scoreboard::add(const Table::Row& keys, const Target& target,
                        std::span<const sweep::TaskId> trials, std::span<const std::size_t> taken) {
  const auto full_row = [&](const Scored& scored) {
    Table::Row counts(materials_.corpus.domains.size(), whole(0));
    for (std::size_t i = 0; i < taken.size(); ++i)
      counts[target.sources[i].rows.domain] = whole(taken[i]);
    Table::Row row = keys;
    row.insert(row.end(), scored.cells.begin(), scored.cells.end());
    row.insert(row.end(), counts.begin(), counts.end());
    row.emplace_back(name_of(scored.verdict.status));
    return row;
  };

  std::optional<Scored> best;
  bool complete = true;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const std::optional<store::Record> trial = store_.find(graph_.name_of(trials[i]));
    if (!trial) {
      complete = false;
    } else if (trial->contains("diverged")) {
      diverged_.push_back({graph_[trials[i]].title, field<std::string>(*trial, "diverged")});
    } else if (trial->contains("undefined")) {
      undefined_ = fmt::format("{}: {}", target.name, field<std::string>(*trial, "undefined"));
      best = {.verdict = {.status = Status::undefined},
              .cells = Table::Row(score_columns(materials_.study).size(), blank)};
    } else {
      const Scored scored = score(*trial, target, materials_.study.train.settings[i]);
      all_trials_.add(full_row(scored));
      if (!best || scored.verdict.dev > best->verdict.dev) best = scored;
    }
  }
  if (!complete || !best) {
    ++missing_;
    return {};
  }
  if (best->verdict.status == Status::collapsed) ++collapsed_;
  best_.add(full_row(*best));
  return best->verdict;
}

std::string Scoreboard::caption() const {
  const std::size_t seeds = materials_.study.seeds.size();
  return fmt::format("{} in percent, {}", materials_.study.metric,
                     seeds == 1 ? "from one seed" : fmt::format("mean of {} seeds", seeds));
}

Reduction Scoreboard::finish(std::string summary) const {
  if (collapsed_ > 0)
    summary += fmt::format("* {} collapsed: one class for the whole test set.\n",
                           count_of(collapsed_, "run"));
  if (undefined_)
    summary += fmt::format("undefined: the method has no answer, as for {}.\n", *undefined_);
  if (missing_ > 0)
    summary += fmt::format("missing: {} failed or not yet done.\n", count_of(missing_, "run"));
  Reduction reduction{.rows = best_, .summary = std::move(summary), .diverged = diverged_};
  all_trials_.add_to(reduction.details, "trials");
  return reduction;
}

}  // namespace domsweep::jobs
