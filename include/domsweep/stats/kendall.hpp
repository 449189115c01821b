#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace domsweep::stats {

/// Items numbered from 0, in order and with ties. It is prepared once for many comparisons.
class Ordering {
 public:
  /// `levels` gives each item's place, from 0 and below their number. Equal levels are ties.
  explicit Ordering(std::vector<std::uint32_t> levels);

  /// Kendall's tau-a: (concordant - discordant) / all pairs, so a tie counts as neither.
  double tau(const Ordering& other) const;

 private:
  std::vector<std::uint32_t> levels_;
  std::vector<std::uint32_t> starts_;  ///< Of each level, in `sorted_`.
  std::vector<std::uint32_t> sorted_;
  std::int64_t tied_pairs_ = 0;
};

}  // namespace domsweep::stats
