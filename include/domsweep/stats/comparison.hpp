#pragma once

#include <map>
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

/// Methods side by side, on the cells that all of them have a score for.
class Comparison {
 public:
  /// `grain` is the step between possible scores.
  Comparison(std::map<std::string, CellScores> scores, double grain);

  const std::vector<Cell>& cells() const { return cells_; }
  const CellScores& scores(const std::string& method) const { return scores_.at(method); }
  std::size_t count_distinct(std::size_t Cell::* part) const;

  /// By mean score, best first.
  const std::vector<std::string>& methods() const { return methods_; }

  /// The paired difference, corrected for setting one method against all others. That of one
  /// target is corrected for the number of targets too.
  Interval gain(const std::string& method, const std::string& baseline,
                std::optional<std::size_t> target = {}) const;

  /// Those whose distance from the first of `methods` is within the noise.
  std::vector<std::string> rivals_of_leader() const;

  /// The leader, if there are several seeds and it has no rival.
  std::optional<std::string> winner() const;

 private:
  std::map<std::string, CellScores> scores_;
  double grain_;
  std::vector<Cell> cells_;
  std::vector<std::string> methods_;
};

}  // namespace domsweep::stats
