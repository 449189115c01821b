#pragma once

#include "jobs/operations/probing.hpp"
#include "jobs/operations/scoring.hpp"

namespace domsweep::jobs {

/// Where each part of an acquire::Evidence comes from. What the method does not need is empty.
struct EvidenceSources {
  /// Shards cover each source's whole pool, though a target may be offered only some of its rows.
  template <class Operation>
  using Shards = std::vector<Planned<Operation>>;

  struct Errors {
    LabelledRows half_b;
    Planned<Predict> predicted;
  };

  struct Children {
    struct Dev {
      LabelledRows rows;
      std::string metric;
    };

    Dev dev;
    Planned<Predict> teacher;
    std::vector<Planned<TrainChild>> children;  ///< Of the sources that have rows.
  };

  struct Spare {
    Texts rows;
    Planned<Embed> shard;
  };

  /// It holds views into the inputs' results.
  acquire::Evidence collect(const acquire::Needs& needs, const Context& context) const;

  std::uint64_t seed = 0;
  Pool pool;

  Shards<Predict> uncertainty;
  Shards<Predict> probabilities;
  std::optional<Planned<Predict>> labelled_probabilities;
  Shards<DropoutPasses> sampled_disagreement;
  Shards<DropoutPasses> sampled_probabilities;
  Shards<DropoutPasses> disagreement;

  Shards<Embed> pool_embeddings;
  std::optional<Planned<Embed>> target_embeddings;
  std::vector<Planned<Embed>> labelled_embeddings;

  std::optional<Spare> spare;
  std::optional<Planned<FitProbe>> probe;  ///< It stands in for a model whose outputs are empty.
  std::optional<Planned<ScoreProbe>> probe_errors;

  std::optional<Errors> errors;
  std::optional<Children> children;
  std::optional<Texts> target_texts;
  std::optional<std::vector<double>> shares;
  std::optional<std::size_t> budget;
  std::optional<std::vector<std::size_t>> shortlisted;
};

}  // namespace domsweep::jobs
