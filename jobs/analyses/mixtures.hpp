#pragma once

#include <algorithm>

#include "jobs/outputs/scoreboard.hpp"
#include "jobs/planning/mixtures.hpp"

/// Which sources are best for a target, and how sure that is.
namespace domsweep::jobs {

/// A mixture's scores, by seed.
struct MixtureScores {
  Mixture mixture;
  std::vector<Verdict> by_seed;

  Verdict mean() const { return over_seeds(by_seed); }
  bool has_one_source() const { return std::ranges::count(mixture, 0) + 1 == std::ssize(mixture); }
};

struct TargetSearch {
  std::size_t planned = 0;
  std::vector<MixtureScores> ranked;     ///< Those with a score for every seed, best on dev first.
  std::optional<Mixture> pick;           ///< Once all that decides it is done.
  std::vector<MixtureScores> finalists;  ///< On fresh seeds. Empty until all have scores.
};

/// The best on dev and the mean of all, for the terminal.
std::string summarize_mixtures(const Materials& materials, std::span<const TargetSearch> searches);

/// Adds the tables "ranked", "picks", "marginal", "finalists" and "chosen", and the findings. The
/// searches are by target.
void analyse_mixtures(const Materials& materials, std::span<const TargetSearch> searches,
                      Reduction& reduction);

/// "books 200 + music 100".
std::string describe_mixture(const Materials& materials, const Target& target,
                             const Mixture& mixture);

}  // namespace domsweep::jobs
