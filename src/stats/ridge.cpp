#include "domsweep/stats/ridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "domsweep/stats/summaries.hpp"

namespace domsweep::stats {

/// By coordinate descent, whose sums are the same on any machine and at any number of threads.
Ridge::Ridge(std::span<const std::vector<double>> rows, std::span<const double> values)
    : coefficients_(rows.front().size()) {
  constexpr int most_sweeps = 10'000;
  constexpr double tolerance = 1e-9;
  std::vector<double> residuals(values.begin(), values.end());
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const double shift = mean(residuals);
    intercept_ += shift;
    for (double& residual : residuals) residual -= shift;

    double largest_step = 0;
    for (std::size_t column = 0; column < coefficients_.size(); ++column) {
      double slope = -coefficients_[column];
      double curvature = 1;
      for (std::size_t row = 0; row < rows.size(); ++row) {
        slope += rows[row][column] * residuals[row];
        curvature += rows[row][column] * rows[row][column];
      }
      const double step = slope / curvature;
      coefficients_[column] += step;
      for (std::size_t row = 0; row < rows.size(); ++row)
        residuals[row] -= step * rows[row][column];
      largest_step = std::max(largest_step, std::abs(step));
    }
    if (largest_step < tolerance) return;
  }
}

double Ridge::predict(std::span<const double> features) const {
  return std::inner_product(features.begin(), features.end(), coefficients_.begin(), intercept_);
}

}  // namespace domsweep::stats
