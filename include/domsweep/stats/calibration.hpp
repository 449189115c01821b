#pragma once

#include "domsweep/core/matrix.hpp"
#include "domsweep/stats/intervals.hpp"
#include "domsweep/stats/metrics.hpp"

namespace domsweep::stats {

/// Wilson's, in percent.
Interval share_interval(double share, std::size_t trials);

/// What to divide held-out logits by, so that the mean confidence is the share of them that is
/// right. `truth` is of the first rows.
double calibrating_temperature(const Matrix& logits, Classes truth);

}  // namespace domsweep::stats
