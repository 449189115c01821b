#pragma once

#include <cstddef>
#include <vector>

namespace domsweep::jobs {

/// The number of rows from each source.
using Mixture = std::vector<std::size_t>;

/// How many ways there are to share `steps` among `sources`. Exact below 2^53.
double count_mixtures(std::size_t sources, std::size_t steps);

/// As evenly as whole rows allow.
Mixture split_evenly(std::size_t sources, std::size_t rows);

/// Every mixture of `steps` increments, in ascending order.
std::vector<Mixture> list_mixtures(std::size_t sources, std::size_t steps, std::size_t increment);

}  // namespace domsweep::jobs
