#pragma once

#include <span>
#include <vector>

namespace domsweep::stats {

double mean(std::span<const double> values);

/// Of the values themselves, and not of what they are a sample of.
double variance(std::span<const double> values);

/// Linear between neighbours. 0 is the least value and 1 the greatest.
double quantile(std::vector<double> values, double share);

/// Pearson's. NaN for fewer than three pairs, or if either side is constant.
double correlation(std::span<const double> left, std::span<const double> right);

}  // namespace domsweep::stats
