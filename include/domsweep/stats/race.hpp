#pragma once

#include "domsweep/stats/comparison.hpp"

/// A race adds seeds in rounds, for the methods that can still change the verdict.
///
/// It is run on dev scores. The verdict is then drawn once, from test scores, so that looking after
/// every round does not add to its errors.
namespace domsweep::stats {

struct RaceRound {
  std::size_t seeds = 0;             ///< In all, once it is over.
  std::vector<std::string> methods;  ///< Empty if the race has ended.
};

/// The fewest seeds that give an estimate of the noise.
std::size_t seeds_in_first_round(std::size_t targets, std::size_t most_seeds);

/// `runners` are two or more methods of the last round, on all their seeds. The baseline is never
/// dropped.
RaceRound next_round(const Comparison& runners, std::size_t seeds_run, std::size_t most_seeds,
                     const std::string& baseline);

}  // namespace domsweep::stats
