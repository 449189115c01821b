#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "domsweep/store/store.hpp"
#include "domsweep/sweep/scheduler.hpp"
#include "jobs/job.hpp"
#include "jobs/materials.hpp"
#include "jobs/table.hpp"

namespace domsweep::jobs {

/// A cell's or a mixture's result under one seed: that of its best trial on dev.
struct Verdict {
  /// `missing`: a trial has not run or has failed, or all of them diverged.
  enum class Status : unsigned char { ok, collapsed, undefined, missing };

  Status status = Status::missing;
  double dev = 0;
  double test = 0;

  bool has_scores() const { return status == Status::ok || status == Status::collapsed; }
};

/// The mean over seeds. It has scores only if every seed has, so that like is compared with like.
Verdict over_seeds(std::span<const Verdict> verdicts);

/// "81.25", with a star if it collapsed; or "undefined" or "missing".
std::string show_score(const Verdict& verdict, double score);

/// Turns stored trials into a job's tables.
class Scoreboard {
 public:
  /// `keys` are the job's own leading columns.
  Scoreboard(const Materials& materials, const sweep::TaskGraph& graph, const store::Store& store,
             const std::vector<std::string>& keys);

  /// Adds a row unless the verdict is `missing`. `taken` counts rows from each of the target's
  /// sources.
  Verdict add(const Table::Row& keys, const Target& target, std::span<const sweep::TaskId> trials,
              std::span<const std::size_t> taken);

  /// What the scores in a summary are.
  std::string caption() const;

  /// The summary gets a footnote for each kind of flag among the verdicts.
  Reduction finish(std::string summary) const;

 private:
  struct Scored {
    Verdict verdict;
    Table::Row cells;
  };

  Scored score(const store::Record& trial, const Target& target,
               const config::Setting& setting) const;

  const Materials& materials_;
  const sweep::TaskGraph& graph_;
  const store::Store& store_;
  Table best_;
  Table all_trials_;
  std::vector<sweep::Failure> diverged_;
  std::size_t collapsed_ = 0;
  std::size_t missing_ = 0;
  std::optional<std::string> undefined_;
};

}  // namespace domsweep::jobs
