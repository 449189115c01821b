#pragma once

#include "domsweep/acquire/method.hpp"

namespace domsweep::acquire {

/// For each row of the pool, how much likelier it is among the target's texts than among the
/// pool's, with a mean of 1. All are 1 if the two differ by no more than chance.
std::vector<double> density_ratios(const Rows& pool, const Rows& target, std::uint64_t seed);

}  // namespace domsweep::acquire
