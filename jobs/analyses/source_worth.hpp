#pragma once

#include "jobs/outputs/reduction.hpp"
#include "jobs/planning/add_probes.hpp"

namespace domsweep::jobs {

/// How much each source's labels have helped so far.
class SourceWorth {
 public:
  SourceWorth(const sweep::TaskGraph& graph, const Materials& materials);

  /// Adds the operations that score the probe without each source in turn.
  void leave_each_out(const ProbePlanner& probes);

  /// Adds findings, and the tables "label_counts" and "sources".
  void describe(const store::Store& store, Reduction& reduction) const;

 private:
  const Target& target() const { return materials_.targets.front(); }
  Table count_labels() const;

  const sweep::TaskGraph& graph_;
  const Materials& materials_;
  std::map<std::string, RowList> returned_;  ///< By the source that they are from.
  std::optional<Planned<ScoreProbe>> with_all_;
  std::map<std::string, Planned<ScoreProbe>> without_;
};

}  // namespace domsweep::jobs
