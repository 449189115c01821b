#pragma once

#include <functional>
#include <span>
#include <vector>

namespace domsweep::jobs {

/// Returns the value at a point, and writes the gradient there.
using Objective = std::function<double(const std::vector<float>& point, std::span<float> gradient)>;

/// L-BFGS from zero, for a smooth convex function. It ends once the gradient has shrunk by
/// `tolerance`. libtorch's has sums that depend on the threads.
std::vector<float> minimize(const Objective& objective, std::size_t size, double tolerance);

}  // namespace domsweep::jobs
