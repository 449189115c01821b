#pragma once

#include <span>
#include <vector>

namespace domsweep::stats {

double mean(std::span<const double> values);

/// The population variance, which divides by n.
double variance(std::span<const double> values);

/// With linear interpolation. 0 is the least value and 1 the greatest.
double quantile(std::vector<double> values, double share);

/// Pearson's. NaN for fewer than three pairs, or if either side is constant.
double correlation(std::span<const double> left, std::span<const double> right);

}  // namespace domsweep::stats
