#pragma once

#include <span>
#include <vector>

namespace domsweep::stats {

/// Ridge regression with an L2 penalty of 1, and an unpenalized intercept.
class Ridge {
 public:
  /// A row of features for each value. Scale a feature up to penalize it less.
  Ridge(std::span<const std::vector<double>> rows, std::span<const double> values);

  double predict(std::span<const double> features) const;

 private:
  std::vector<double> coefficients_;
  double intercept_ = 0;
};

}  // namespace domsweep::stats
