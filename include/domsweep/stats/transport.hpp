#pragma once

#include "domsweep/core/matrix.hpp"

namespace domsweep::stats {

/// The least mean cost of moving equal masses at the rows to equal masses at the columns. If the
/// costs are distances, that is the exact Wasserstein distance. They must be finite.
double transport_cost(const Matrix& costs);

}  // namespace domsweep::stats
