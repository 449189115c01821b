#pragma once

#include <functional>

#include "domsweep/core/matrix.hpp"
#include "domsweep/stats/intervals.hpp"
#include "domsweep/stats/metrics.hpp"

namespace domsweep::stats {

/// The Wilson score interval, in percent.
Interval share_interval(double share, std::size_t trials);

/// Temperature scaling: the divisor of the logits at which mean confidence on `rows` held-out rows
/// equals their accuracy. `confidence_at` gives that mean for a temperature.
double calibrating_temperature(double share_right, std::size_t rows,
                               const std::function<double(double)>& confidence_at);

/// The same from class logits. `truth` labels their first rows.
double calibrating_temperature(const Matrix& logits, Classes truth);

}  // namespace domsweep::stats
