#pragma once

#include <span>
#include <vector>

namespace domsweep::stats {

/// Least squares with a penalty of the coefficients' squares, and an intercept that has none.
class Ridge {
 public:
  /// A row of features for each value. A feature's scale thus sets how freely it is used.
  Ridge(std::span<const std::vector<double>> rows, std::span<const double> values);

  double predict(std::span<const double> features) const;

 private:
  std::vector<double> coefficients_;
  double intercept_ = 0;
};

}  // namespace domsweep::stats
