#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "domsweep/stats/intervals.hpp"

namespace domsweep::stats {

/// What methods must share for their scores to be compared.
struct Cell {
  std::size_t target = 0;
  std::size_t budget = 0;
  std::size_t seed = 0;

  auto operator<=>(const Cell&) const = default;
};

using CellScores = std::map<Cell, double>;

/// Methods side by side, on the cells that all of them have a score for, in percent.
///
/// A few targets or seeds say little about one method's noise, and methods differ too much in it to
/// share one estimate. So each method's variance is moderated: raised towards that of all, which
/// counts as two more degrees of freedom. Two methods are then compared as by Welch.
class Comparison {
 public:
  /// `grain` is the step between possible scores.
  Comparison(std::map<std::string, CellScores> scores, double grain);

  /// Of a race, whose methods stop after different numbers of seeds. Any two are compared on the
  /// seeds that both ran.
  static Comparison of_race(std::map<std::string, CellScores> scores,
                            const std::map<std::string, std::size_t>& seeds_run, double grain);

  /// The methods that ran longest, on all their seeds. Outside a race, that is every method.
  const Comparison& finalists() const { return later_ ? later_->finalists() : *this; }

  const std::vector<Cell>& cells() const { return cells_; }
  const CellScores& scores(const std::string& method) const { return scores_.at(method); }
  std::size_t count_distinct(std::size_t Cell::* part) const;

  /// By mean score, best first. In a race, those that ran longer go before the others.
  const std::vector<std::string>& methods() const { return methods_; }

  /// The paired difference, corrected for comparing every method with the baseline. For a single
  /// `target`, it is corrected for the number of targets too.
  Interval gain(const std::string& method, const std::string& baseline,
                std::optional<std::size_t> target = {}) const;

  /// The paired difference, with a Bonferroni correction for `comparisons` tests.
  Interval lead(const std::string& method, const std::string& rival, double comparisons) const;

  /// The variance of a typical method's mean if the targets and seeds were multiplied as given.
  struct Forecast {
    double variance = 0;
    double freedom = 0;  ///< Degrees of freedom of a difference between two methods.
  };
  Forecast forecast(double times_targets, double times_seeds) const;

  /// The smallest gain over a baseline that is detected with 80% power, if the targets and seeds
  /// were multiplied as given. With one target, it holds for that target alone.
  double detectable_gain(double times_targets = 1, double times_seeds = 1) const;

  /// Those whose distance from the first of `methods` is within the noise. This needs no correction
  /// for their number, since a winner must pass every test.
  std::vector<std::string> rivals_of_leader() const;

  /// The leader, if there are several seeds and it has no rival.
  std::optional<std::string> winner() const;

 private:
  struct Noise;

  Noise measure_noise(std::optional<std::size_t> target) const;
  static Interval difference(const Noise& noise, const std::string& method,
                             const std::string& baseline, double comparisons);
  double correction() const;
  const Comparison& longest_with(const std::string& method, const std::string& other) const;

  std::map<std::string, CellScores> scores_;
  double grain_;
  std::vector<Cell> cells_;
  std::vector<std::string> methods_;
  std::shared_ptr<const Comparison> later_;  ///< Of the methods that have more seeds.
};

}  // namespace domsweep::stats
