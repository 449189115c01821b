#pragma once

#include "jobs/operations/embedding.hpp"

/// The operations that fit linear probes, which take a moment where a fine-tune takes a minute.
namespace domsweep::jobs {

struct EmbeddedRows {
  LabelledRows rows;
  Planned<Embed> embedded;
};

struct FitProbe {
  struct Result : Stored {
    using Stored::Stored;
    Probe probe() const { return {get<Matrix>("weights"), get<std::vector<float>>("biases")}; }
  };

  static sweep::TaskKind kind() { return {.name = "probe", .version = 1}; }
  store::Record run(Context& context) const;

  std::vector<EmbeddedRows> parts;
  std::size_t classes = 0;
};

/// Cross-validates such a probe on some rows, with the others in every training set.
struct ScoreProbe {
  struct Result : Stored {
    using Stored::Stored;
    const store::Integers& predictions() const { return get<store::Integers>("predictions"); }

    /// Each row's Brier score, halved to lie between 0 and 1.
    const std::vector<float>& errors() const { return get<std::vector<float>>("errors"); }
  };

  static sweep::TaskKind kind() { return {.name = "probe-score", .version = 2}; }
  store::Record run(Context& context) const;

  EmbeddedRows scored;
  std::vector<EmbeddedRows> others;
  std::size_t classes = 0;
  std::size_t fewest_rows = 0;    ///< As for `held_out_logits`.
  std::optional<Texts> left_out;  ///< Some of the others.
};

struct ApplyProbe {
  struct Result : Stored {
    using Stored::Stored;
    const store::Integers& predictions() const { return get<store::Integers>("predictions"); }
  };

  static sweep::TaskKind kind() { return {.name = "probed", .version = 1}; }
  store::Record run(Context& context) const;

  Planned<FitProbe> probe;
  Planned<Embed> rows;
};

/// Cross-validates the probe that the auto recipe starts from.
struct CrossValidate {
  struct Result : Stored {
    using Stored::Stored;
    const Matrix& logits() const { return get<Matrix>("logits"); }
  };

  static sweep::TaskKind kind() { return {.name = "folds", .version = 1, .shared = true}; }
  store::Record run(Context& context) const;

  const TaskModel* model = nullptr;
  std::string arithmetic;
  LabelledRows rows;
  LabelledRows class_names;
  double balance = 0;
  std::size_t fewest_rows = 0;  ///< As for `held_out_logits`.
};

}  // namespace domsweep::jobs
