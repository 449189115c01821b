#pragma once

#include "jobs/operations/ranking.hpp"

/// The operations that train on some acquired rows, and are scored.
namespace domsweep::jobs {

/// The source rows that a trial adds to the target's training set. Their labels are looked up only
/// after they are chosen.
struct Acquisition {
  struct Nothing {
    static Digest key() { return {}; }
  };

  struct TopRanked {
    Planned<Rank> ranking;
    std::size_t budget = 0;
    WithinSource within = WithinSource::best;
    LabelledPool pool;
  };

  /// The first rows of each source, in a random order. A source with no share is left out of the
  /// key, so adding or changing it does not invalidate this mixture.
  struct Drawn {
    struct Shares {
      Digest key() const;
      std::vector<std::pair<LabelledRows, std::size_t>> counts;
    };

    Shares shares;
    std::uint64_t seed = 0;
  };

  struct Listed {
    LabelledPool pool;
    std::vector<std::size_t> rows;  ///< Among the sources' rows, end to end.
  };

  RowList added_to(const LabelledRows& train, std::size_t seed, const Context& context) const;

  std::variant<Nothing, TopRanked, Drawn, Listed> rows;
};

struct Trial {
  struct Result : Stored {
    using Stored::Stored;
    const store::Integers& dev() const { return get<store::Integers>("dev_predictions"); }
    const store::Integers& test() const { return get<store::Integers>("test_predictions"); }
  };

  static sweep::TaskKind kind() { return {.name = "trial", .version = 1, .shared = true}; }
  store::Record run(Context& context) const;

  /// Two methods may choose the same rows, which their trials' keys cannot show.
  bool may_repeat_another() const;
  Digest fingerprint(const Context& context) const;

  Learner learner;
  LabelledRows train;
  Texts dev;
  Texts test;
  Acquisition acquisition;
  std::optional<Shortcut<FineTune>> trained;  ///< By the same learner, on the same rows.
};

/// Trains as a trial would, and keeps only its score.
struct DevScore {
  struct Result : Stored {
    using Stored::Stored;
    double score() const { return no_answer() ? std::nan("") : get<double>("dev"); }
  };

  static sweep::TaskKind kind() { return {.name = "score", .version = 1, .shared = true}; }
  store::Record run(Context& context) const;

  Learner learner;
  LabelledRows train;
  ValidationSet dev;
  std::string metric;
  Acquisition acquisition;
};

}  // namespace domsweep::jobs
