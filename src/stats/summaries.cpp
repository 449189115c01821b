#include "domsweep/stats/summaries.hpp"

#include <boost/math/statistics/bivariate_statistics.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace domsweep::stats {

namespace statistics = boost::math::statistics;

double mean(std::span<const double> values) {
  return statistics::mean(values.begin(), values.end());
}

double variance(std::span<const double> values) {
  return statistics::variance(values.begin(), values.end());
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   place - std::floor(place));
}

double correlation(std::span<const double> left, std::span<const double> right) {
  if (left.size() < 3) return std::numeric_limits<double>::quiet_NaN();
  return statistics::correlation_coefficient(std::vector(left.begin(), left.end()),
                                             std::vector(right.begin(), right.end()));
}

}  // namespace domsweep::stats
