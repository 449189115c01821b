#include "domsweep/stats/calibration.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <cmath>

namespace domsweep::stats {

Interval share_interval(double share, std::size_t trials) {
  const double z = boost::math::quantile(boost::math::normal(), (1 + confidence) / 2);
  const auto count = static_cast<double>(trials);
  const double middle = ((share * count) + (z * z / 2)) / (count + (z * z));
  const double half =
      z * std::sqrt((count * share * (1 - share)) + (z * z / 4)) / (count + (z * z));
  return {100 * share, 100 * std::max(0.0, middle - half), 100 * std::min(1.0, middle + half)};
}

double calibrating_temperature(double share_right, std::size_t rows,
                               const std::function<double(double)>& confidence_at) {
  // Smoothed by half a row of each outcome, so that a few rows cannot imply certainty.
  const auto count = static_cast<double>(rows);
  const double wanted = ((share_right * count) + 0.5) / (count + 1);
  double low = 1.0 / 16;
  double high = 16;
  while (high > 1.001 * low) {
    const double temperature = std::sqrt(low * high);
    (confidence_at(temperature) > wanted ? low : high) = temperature;
  }
  return low;
}

double calibrating_temperature(const Matrix& logits, Classes truth) {
  const auto count = static_cast<double>(truth.size());
  double right = 0;
  for (std::size_t row = 0; row < truth.size(); ++row)
    right +=
        std::ranges::max_element(logits.row(row)) - logits.row(row).begin() == truth[row] ? 1 : 0;
  return calibrating_temperature(right / count, truth.size(), [&](double temperature) {
    double confidences = 0;
    for (std::size_t row = 0; row < truth.size(); ++row) {
      const float top = std::ranges::max(logits.row(row));
      double total = 0;
      for (const float logit : logits.row(row)) total += std::exp((logit - top) / temperature);
      confidences += 1 / total;
    }
    return confidences / count;
  });
}

}  // namespace domsweep::stats
