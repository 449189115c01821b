#pragma once

#include <optional>
#include <span>
#include <vector>

namespace domsweep::sweep {

/// Independent tasks of like cost seldom divide evenly, so some workers run one more than others.
/// Longest-first leaves those workers a whole task behind; giving them all the cheapest tasks
/// narrows the gap.
///
/// For `costs` in descending order, returns the cost from each task's planned start to the end of
/// all. Empty if that plan is no better than longest-first.
std::optional<std::vector<double>> pack_uneven_rounds(std::span<const double> costs,
                                                      std::size_t workers);

}  // namespace domsweep::sweep
