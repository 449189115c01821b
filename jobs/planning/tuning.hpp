#pragma once

#include "jobs/planning/add_training.hpp"

namespace domsweep::jobs {

struct TunedTrial {
  sweep::TaskId task;
  std::size_t setting;
};

/// The hyperparameter search of a job's runs, each a cell or a mixture under one seed.
///
/// Usually each run trains every setting. In a race, a pilot of a few runs does, and all runs then
/// train the settings that were best on dev. All that are compared thus have the same chances.
class Tuning {
 public:
  using Run = std::size_t;

  /// For each group of runs, the numbers of its settings.
  using Kept = std::vector<std::vector<std::size_t>>;

  Tuning(sweep::TaskGraph& graph, const Materials& materials)
      : graph_(graph), materials_(materials) {}

  /// Runs with one target and budget share a pilot. Once it is chosen, no new such pair may come.
  Run add(const Target& target, std::size_t budget, TrialRequest request);

  /// Empty while it waits for the pilot.
  std::span<const TunedTrial> trials_of(Run run) const { return trials_[run]; }

  /// Call it once the first round's runs are added.
  void start_pilot();
  bool is_in_pilot() const { return is_in_pilot_; }

  /// Empty until all the pilot's trials are stored.
  Kept judge_pilot(const store::Store& store) const;
  void keep(const Kept& kept);

  /// For a job's summary. Empty unless there was a race.
  std::vector<std::string> caveats() const;

 private:
  struct Group {
    const Target* target;
    std::size_t budget;
    std::vector<std::size_t> settings;
    std::vector<std::pair<Run, TrialRequest>> waiting;
    std::vector<std::vector<TunedTrial>> pilot;
  };

  std::vector<TunedTrial> add_trials(const Group& group, const TrialRequest& request);
  std::vector<std::size_t> best_settings(const Group& group, const store::Store& store) const;

  sweep::TaskGraph& graph_;
  const Materials& materials_;
  bool is_in_pilot_ = materials_.study.train.races && materials_.study.train.settings.size() > 1;
  std::vector<Group> groups_;
  std::vector<std::vector<TunedTrial>> trials_;  ///< By run.
};

}  // namespace domsweep::jobs
