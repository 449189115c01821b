#pragma once

#include <functional>

#include "domsweep/core/matrix.hpp"
#include "domsweep/stats/intervals.hpp"
#include "domsweep/stats/metrics.hpp"

namespace domsweep::stats {

/// Wilson's, in percent.
Interval share_interval(double share, std::size_t trials);

/// What to divide logits by, so that the mean confidence in so many held-out rows is the share of
/// them that is right. `confidence_at` gives that mean for a temperature.
double calibrating_temperature(double share_right, std::size_t rows,
                               const std::function<double(double)>& confidence_at);

/// The same for classes. `truth` is of the first rows.
double calibrating_temperature(const Matrix& logits, Classes truth);

}  // namespace domsweep::stats
