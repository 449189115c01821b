#pragma once

#include "jobs/analyses/source_worth.hpp"

namespace domsweep::jobs {

/// What the labels so far suggest for the pool, and whether more are worth having.
class LabellingProgress {
 public:
  /// Adds its operations, if the sentence encoder is in use and a probe can be fitted.
  LabellingProgress(sweep::TaskGraph& graph, const Materials& materials);

  bool has_probe() const { return !on_pool_.empty(); }

  /// A class for each of these rows of the pool. Empty if there is no probe.
  std::vector<std::string> suggest(const store::Store& store, std::span<const Pick> picks) const;

  /// Adds findings, the table "rounds", and those of the sources.
  void describe(const store::Store& store, Reduction& reduction) const;

 private:
  struct Round {
    std::size_t number = 0;
    std::vector<std::int64_t> labels;  ///< Of this round and all before it.
    std::optional<Planned<ScoreProbe>> score;
    Planned<ApplyProbe> on_sample;
  };

  const Target& target() const { return materials_.targets.front(); }

  const sweep::TaskGraph& graph_;
  const Materials& materials_;
  SourceWorth sources_;
  std::vector<Round> rounds_;
  std::vector<Planned<ApplyProbe>> on_pool_;
};

}  // namespace domsweep::jobs
