#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "jobs/outputs/reduction.hpp"
#include "jobs/planning/tuning.hpp"

namespace domsweep::jobs {

/// A cell's or a mixture's result under one seed: that of its best trial on dev.
struct Verdict {
  /// `missing`: a trial has not run or has failed, or all of them diverged.
  enum class Status : unsigned char { ok, collapsed, undefined, missing };

  Status status = Status::missing;
  double dev = 0;
  double test = 0;
  std::vector<double> test_parts;  ///< On equal parts of the test set, centred on `test`.

  bool has_scores() const { return status == Status::ok || status == Status::collapsed; }
};

/// The mean over seeds. It has scores only if every seed has, so that like is compared with like.
Verdict over_seeds(std::span<const Verdict> verdicts);

/// "81.25", with a star if it collapsed; or "undefined" or "missing".
std::string show_score(const Verdict& verdict, double score);

/// "n_<domain>" for each.
std::vector<std::string> count_columns(const data::Corpus& corpus);

/// The cells of those columns, from a count for each of the target's sources.
Table::Row counts_by_domain(const Target& target, std::span<const std::size_t> taken);

/// Turns stored trials into a job's tables.
class Scoreboard {
 public:
  struct Scored {
    Verdict verdict;  ///< `missing` if it diverged.
    Table::Row cells;
    std::string reason;               ///< Why it has no scores.
    std::vector<double> test_scores;  ///< By metric.
  };

  /// Trials that need not be read and scored again, by name and target.
  using Known = std::unordered_map<std::string, Scored>;

  /// `keys` are the job's own leading columns.
  Scoreboard(const Materials& materials, const sweep::TaskGraph& graph, const store::Store& store,
             const std::vector<std::string>& keys, Known& known);

  /// Adds a row unless the verdict is `missing`. `taken` counts rows from each of the target's
  /// sources.
  Verdict add(const Table::Row& keys, const Target& target, std::span<const TunedTrial> trials,
              std::span<const std::size_t> taken);

  /// How many of the trials added were not in the store.
  std::size_t unfinished() const { return unfinished_; }

  /// What the scores in a summary are.
  std::string caption() const;

  /// With a caveat for each kind of flag among the verdicts.
  Reduction finish(std::string summary) const;

 private:
  const Scored* find(sweep::TaskId trial, const Target& target, const config::Setting& setting);

  const Materials& materials_;
  const sweep::TaskGraph& graph_;
  const store::Store& store_;
  Known& known_;
  Table best_;
  Table all_trials_;
  std::vector<sweep::Failure> diverged_;
  std::vector<ScoredRun> runs_;
  std::size_t collapsed_ = 0;
  std::size_t missing_ = 0;
  std::size_t unfinished_ = 0;
  std::optional<std::string> undefined_;
};

Scoreboard::Scored score_trial(const Materials& materials, const Trial::Result& trial,
                               const Target& target, const config::Setting& setting);

}  // namespace domsweep::jobs
