#pragma once

#include <cstddef>
#include <span>

namespace domsweep::stats {

inline constexpr double confidence = 0.95;

/// A measurement under two crossed sources of noise, such as a target and a seed.
struct Observation {
  std::size_t unit = 0;
  std::size_t repeat = 0;
  double value = 0;
};

/// The ends are NaN if nothing was repeated.
struct Interval {
  double mean = 0;
  double low = 0;
  double high = 0;

  bool is_above_zero() const { return low > 0; }
  bool is_below_zero() const { return high < 0; }
};

/// The mean, with an interval that holds for `comparisons` such means at once.
///
/// It resamples by the jackknife, leaving out each unit and each repeat, and takes Student's
/// quantile. A bootstrap is far too narrow at the two to ten of each that studies have. `grain` is
/// the step between possible values: repeats that agree by chance do not make the mean exact.
Interval mean_interval(std::span<const Observation> observations, std::size_t comparisons = 1,
                       double grain = 0);

}  // namespace domsweep::stats
