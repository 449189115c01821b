#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "domsweep/stats/ridge.hpp"
#include "jobs/planning/mixtures.hpp"

namespace domsweep::jobs {

struct Measurement {
  Mixture mixture;
  double dev = 0;
};

/// A ridge surrogate for a mixture's dev score. It only ranks mixtures, so that no prediction can
/// be mistaken for a measured score.
class MixtureModel {
 public:
  /// Needs at least one measurement. A mixture may be measured several times.
  explicit MixtureModel(std::span<const Measurement> measurements);

  /// Those measured, most promising first.
  std::vector<Mixture> leaders() const;

  /// Up to `count` untried mixtures, most promising first. It hill-climbs from the tried ones, so
  /// the space may be of any size.
  std::vector<Mixture> favourites(std::size_t count, std::size_t increment,
                                  const std::set<Mixture>& tried) const;

 private:
  std::vector<double> features(const Mixture& mixture) const;
  double promise(const Mixture& mixture) const { return ridge_.predict(features(mixture)); }
  stats::Ridge fit(std::span<const Measurement> measurements) const;

  std::map<Mixture, std::size_t> numbers_;  ///< Of those measured.
  stats::Ridge ridge_;
};

/// Each source alone, which says most about it, then broad mixtures. Up to `count` in all.
std::vector<Mixture> opening_mixtures(std::size_t sources, std::size_t steps, std::size_t increment,
                                      std::size_t count, std::uint64_t seed);

}  // namespace domsweep::jobs
