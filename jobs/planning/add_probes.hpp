#pragma once

#include "jobs/operations/probing.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// Adds probes on the embeddings of a target's labelled rows. Each round's rows are embedded apart,
/// so that later rounds reuse them.
class ProbePlanner {
 public:
  ProbePlanner(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
               acquire::Embedding kind, std::size_t seed);

  /// The training rows, and then each round's.
  const std::vector<EmbeddedRows>& labelled() const { return labelled_; }

  /// Each row must have one class, there must be two, and some rows must be labelled.
  bool can_fit(std::size_t rounds) const;

  /// On the training rows and the first `rounds` rounds.
  Planned<FitProbe> fit(std::size_t rounds) const;

  /// Cross-validated on the training rows, which are the only random sample.
  Planned<ScoreProbe> score(std::size_t rounds, std::optional<Texts> left_out = {}) const;

 private:
  /// The parts from `first` through round `rounds`, and the class names as extra examples.
  std::vector<EmbeddedRows> parts(std::size_t first, std::size_t rounds) const;
  Listing listing(std::string_view verb, std::size_t rounds) const;

  sweep::TaskGraph& graph_;
  const Materials& materials_;
  std::vector<EmbeddedRows> labelled_;
};

}  // namespace domsweep::jobs
