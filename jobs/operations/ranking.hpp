#pragma once

#include "domsweep/acquire/ranking.hpp"
#include "jobs/operations/evidence.hpp"
#include "jobs/operations/matching.hpp"

namespace domsweep::jobs {

enum class WithinSource : unsigned char { best, random, worst };

/// Orders a whole pool, best first.
struct Rank {
  struct Result : Stored {
    using Stored::Stored;
    const std::vector<float>& scores() const { return get<std::vector<float>>("score"); }
    acquire::Ranking ranking(const Pool& pool) const;
    std::vector<Pick> top(std::size_t budget) const;

    /// How many of the top rows come from each source. All zero if there is no answer.
    std::vector<std::size_t> count_taken(std::size_t budget, std::size_t sources) const;

    /// The same counts from each source, filled with its best, worst or random rows.
    std::vector<Pick> pick(std::size_t budget, WithinSource within, std::size_t seed) const;
  };

  struct ByMethod {
    /// Extra key fields for a user's method. A built-in method's name already fixes its direction,
    /// and it reads these sizes only along with the rows.
    struct Added {
      acquire::First first = acquire::First::highest;
      std::size_t half_b_size = 0;
      std::size_t dev_size = 0;
    };

    std::string name;
    int version = 0;
    EvidenceSources evidence;
    std::optional<Added> added;
  };

  struct Combined {
    char sign = 0;
    std::size_t seed = 0;
    std::vector<Planned<Rank>> parts;
  };

  struct Imported {
    Pool pool;
    std::vector<float> scores;
    std::uint64_t seed = 0;
  };

  static sweep::TaskKind kind() { return {.name = "ranking", .version = 2}; }
  const Pool& pool() const;
  store::Record run(Context& context) const;

  std::variant<ByMethod, Combined, Imported, MatchInputs, MatchLabels> how;
};

/// Kendall's tau between each two rankings of one pool, row by row. NaN for one with no answer.
struct CompareRankings {
  struct Result : Stored {
    using Stored::Stored;
    const std::vector<double>& taus() const { return get<std::vector<double>>("tau"); }
  };

  static sweep::TaskKind kind() { return {.name = "agreement", .version = 1}; }
  store::Record run(Context& context) const;

  std::vector<Planned<Rank>> rankings;
};

}  // namespace domsweep::jobs
