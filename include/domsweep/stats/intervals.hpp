#pragma once

#include <algorithm>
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
  Interval within(double least, double most) const {
    return {mean, std::max(low, least), std::min(high, most)};
  }
};

/// The variance of a mean of observations, by the jackknife.
struct MeanVariance {
  static MeanVariance of(std::span<const Observation> observations);

  double mean = 0;
  double over_units = 0;    ///< Over the repeats, if there is one unit.
  double freedom = 0;       ///< Its degrees of freedom.
  double over_repeats = 0;  ///< This and the rest are 0 unless both vary.
  double repeats_freedom = 0;
  double shared = 0;  ///< Residual variance, which both of those include.
};

/// The upper-tail quantile of Student's t.
double t_quantile(double freedom, double tail);

/// The mean, with an interval that holds for `comparisons` such means at once.
///
/// It resamples by the jackknife, leaving out each unit and each repeat, and takes Student's
/// quantile. A bootstrap is far too narrow at the two to ten of each that studies have. `grain` is
/// the step between possible values: repeats that agree by chance do not make the mean exact.
Interval mean_interval(std::span<const Observation> observations, std::size_t comparisons = 1,
                       double grain = 0);

}  // namespace domsweep::stats
